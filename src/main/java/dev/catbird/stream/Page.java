package dev.catbird.stream;

import java.util.List;

/**
 * What one read found.
 *
 * @param after the position that was read after
 * @param messages the matching messages, in order. There may be fewer than were asked for; there
 *     are none only at the end of the stream.
 * @param position where to go on from. It lies beyond the last message if those after it did not
 *     match.
 */
public record Page(long after, List<Message> messages, long position) {
  public Page {
    messages = List.copyOf(messages);
  }
}
