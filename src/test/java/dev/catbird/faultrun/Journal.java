package dev.catbird.faultrun;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.catbird.stream.Message;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;

/**
 * What one process saw, written down outside the database as rows for {@code COPY}. Nothing is
 * buffered, so a kill loses no event. Times are those of the machine's monotonic clock.
 */
final class Journal {
  static final String SUFFIX = ".journal";

  private static final long PRIME = Integer.MAX_VALUE;

  // Not a channel, which the interrupt of any handler would close.
  private final FileOutputStream file;

  Journal(Path directory, int process) throws IOException {
    file = new FileOutputStream(directory.resolve(process + SUFFIX).toFile(), true);
  }

  void sending(long batch, Load load, int size) {
    write("sending", load.name(), batch, size, 0, 0);
  }

  void acknowledged(long batch) {
    write("acknowledged", "", batch, 0, 0, 0);
  }

  void rolledBack(long batch) {
    write("rolled back", "", batch, 0, 0, 0);
  }

  void ran(long item, boolean mayHaveRunBefore) {
    write("run", "plain", item, mayHaveRunBefore ? 1 : 0, 0, 0);
  }

  void delivered(String receiver, long item) {
    write("delivery", receiver, item, System.nanoTime(), 0, 0);
  }

  /** These were all the messages after one position, through another. */
  void read(String reader, long after, long through, List<Message> messages) {
    long digest = 0;
    for (Message message : messages) {
      digest += message.position() * (message.payload(Long.class) % PRIME) % PRIME;
    }
    write("page", reader, after, through, messages.size(), digest);
  }

  /** An error that no fault explains. */
  void surprised(Throwable error) {
    error.printStackTrace();
    write("surprise", error.toString().replaceAll("[\\p{Cntrl}\\\\]", " "), 0, 0, 0, 0);
  }

  private void write(String event, String name, long a, long b, long c, long d) {
    String row = event + '\t' + name + '\t' + a + '\t' + b + '\t' + c + '\t' + d + '\n';
    try {
      file.write(row.getBytes(UTF_8));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
