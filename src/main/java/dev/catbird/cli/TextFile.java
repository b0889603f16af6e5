package dev.catbird.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;

/** Reads what a user hands over as UTF-8, up to a limit. */
final class TextFile {
  private TextFile() {}

  /**
   * Reads a file.
   *
   * @throws IllegalArgumentException with a message that goes on after the file's name
   */
  static String read(Path file, int mebibytes) {
    try (InputStream in = Files.newInputStream(file)) {
      return read(in, mebibytes);
    } catch (NoSuchFileException e) {
      throw new IllegalArgumentException("there is no such file.", e);
    } catch (AccessDeniedException e) {
      throw new IllegalArgumentException("this user may not read it.", e);
    } catch (IOException e) {
      throw unreadable(e);
    }
  }

  static String read(InputStream in, int mebibytes) {
    try {
      byte[] bytes = in.readNBytes((mebibytes << 20) + 1);
      if (bytes.length > mebibytes << 20) {
        throw new IllegalArgumentException("it is larger than the limit of " + mebibytes + " MiB.");
      }
      return UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
    } catch (CharacterCodingException e) {
      throw new IllegalArgumentException("it is not UTF-8 text. Save it as UTF-8.", e);
    } catch (IOException e) {
      throw unreadable(e);
    }
  }

  private static IllegalArgumentException unreadable(IOException e) {
    return new IllegalArgumentException("it cannot be read: " + e.getMessage(), e);
  }
}
