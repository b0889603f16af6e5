package dev.catbird.examples.testing;

import static java.time.Duration.ofDays;

import dev.catbird.Catbird;
import dev.catbird.RuntimeBuilder;
import dev.catbird.job.Job;
import dev.catbird.job.JobType;
import dev.catbird.job.Queue;
import dev.catbird.job.Signal;

/** The application that the tests beside it test: a welcome, and a reminder if nobody confirms. */
final class Signups {
  record User(String email) {}

  static final Signal<Boolean> CONFIRMED = Signal.named("confirmed", Boolean.class);
  static final JobType<User> WELCOME = Queue.named("mail").jobType("welcome", User.class);
  static final JobType<User> REMIND =
      Queue.named("mail").jobType("remind", User.class).withSignal(CONFIRMED, ofDays(3));

  private Signups() {}

  static long signUp(Catbird catbird, String email) {
    return catbird.enqueue(WELCOME, new User(email)).id();
  }

  static RuntimeBuilder runtime(Catbird catbird) {
    return catbird.runtime().handle(WELCOME, Signups::welcome).handle(REMIND, Signups::remind);
  }

  static void welcome(Job<User> job) {
    job.publish("user.welcomed", job.payload());
    job.enqueue(REMIND, job.payload());
  }

  static void remind(Job<User> job) {
    if (job.signalIfReceived(CONFIRMED).isEmpty()) {
      job.publish("user.reminded", job.payload());
    }
  }
}
