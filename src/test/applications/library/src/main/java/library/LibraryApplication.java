package library;

import dev.catbird.Catbird;
import dev.catbird.dashboard.Access;
import dev.catbird.dashboard.AccessRule;
import java.time.Duration;
import java.util.List;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;

/** Adds three books, prints what becomes of each, and serves the dashboard to who signs in. */
@SpringBootApplication
public class LibraryApplication {
  public static void main(String[] arguments) {
    ApplicationContext context = SpringApplication.run(LibraryApplication.class, arguments);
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

  @Bean
  AccessRule signedIn() {
    return request -> request.principal().isPresent() ? Access.FULL : Access.NONE;
  }
}
