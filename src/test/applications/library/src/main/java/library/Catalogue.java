package library;

import dev.catbird.Catbird;
import dev.catbird.job.JobType;
import dev.catbird.job.Queue;
import dev.catbird.spring.HandleJob;
import java.io.IOException;
import org.springframework.context.ApplicationEventPublisher;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.event.TransactionalEventListener;

@Service
class Catalogue {
  static final JobType<String> CATALOGUE =
      Queue.named("books").jobType("catalogue", String.class).withMaxAttempts(1);

  private final Books books;
  private final Catbird catbird;
  private final ApplicationEventPublisher events;

  Catalogue(Books books, Catbird catbird, ApplicationEventPublisher events) {
    this.books = books;
    this.catbird = catbird;
    this.events = events;
  }

  @Transactional
  long add(String title) {
    events.publishEvent(books.save(new Book(title)));
    long job = catbird.enqueue(CATALOGUE, title).id();
    if (title.equals("Refused")) {
      throw new IllegalArgumentException(title);
    }
    return job;
  }

  @TransactionalEventListener
  void announce(Book added) {
    catbird.publish("book.added", added.title);
  }

  @HandleJob
  @Transactional
  void catalogue(String title) throws IOException {
    books.findById(title).orElseThrow().catalogued = true;
    if (title.equals("Illegible")) {
      throw new IOException(title);
    }
  }
}
