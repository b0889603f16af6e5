package dev.catbird.spring;

import static org.assertj.core.api.Assertions.assertThat;

import dev.catbird.stream.Message;
import dev.catbird.stream.NewMessage;
import dev.catbird.stream.Subscription;
import dev.catbird.support.Wait;
import java.util.Collections;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;

class StoppedConsumerTest extends SpringFixture {
  static class Reader {
    static final Subscription NEWS = Subscription.fromOldest("news", "news");
    final AtomicInteger calls = new AtomicInteger();

    @ConsumeMessages("news")
    void read(Message message) {
      calls.incrementAndGet();
      // As work on a socket does, this leaves the interrupt standing.
      while (!Thread.currentThread().isInterrupted()) {
        LockSupport.park();
      }
    }
  }

  @Test
  void aMethodThatTakesOneMessageGetsNoMoreOfItsBatch() {
    Reader reader = new Reader();
    catbird().publishAll(Collections.nCopies(5, NewMessage.of("news", "x")));

    application()
        .withBean(Reader.class, () -> reader)
        .withPropertyValues("catbird.runtime.shutdown-grace=0s")
        .run(context -> Wait.until(() -> reader.calls.get() > 0));

    assertThat(reader.calls).hasValue(1);
  }
}
