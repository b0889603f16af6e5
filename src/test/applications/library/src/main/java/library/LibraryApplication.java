package library;

import dev.catbird.Catbird;
import java.time.Duration;
import java.util.List;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.ConfigurableApplicationContext;

/** Adds three books, prints what becomes of each, and ends. */
@SpringBootApplication
public class LibraryApplication {
  public static void main(String[] arguments) {
    try (ConfigurableApplicationContext context =
        SpringApplication.run(LibraryApplication.class, arguments)) {
      Catbird catbird = context.getBean(Catbird.class);
      for (String title : List.of("Herons", "Illegible", "Refused")) {
        try {
          long job = context.getBean(Catalogue.class).add(title);
          System.out.println(title + " " + catbird.awaitJob(job, Duration.ofSeconds(30)).state());
        } catch (IllegalArgumentException e) {
          System.out.println(title + " was not added");
        }
      }
    }
  }
}
