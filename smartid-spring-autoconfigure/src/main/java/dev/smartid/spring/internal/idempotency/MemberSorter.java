package dev.smartid.spring.internal.idempotency;

import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.stream.Stream;

/**
 * Sorts the members of nested JSON objects by name, in little memory. A member takes up to 30 times
 * the size of its text, so where there are many, sorted runs are written out and merged later.
 */
final class MemberSorter implements AutoCloseable {
  private static final long MEMORY_LIMIT = 4 << 20;
  private static final Comparator<Member> BY_NAME = Comparator.comparing(Member::name);

  private final Deque<OpenObject> openObjects = new ArrayDeque<>();
  private final SpillBuffer spilled = new SpillBuffer();
  private long memoryUsed;

  record Member(String name, String valueHash) {
    /** An estimate, in bytes. */
    long memory() {
      return 160 + 2L * name.length();
    }
  }

  /** Members that were written out together, in the order of their names. */
  private record Run(long position, int count) {}

  private record OpenObject(List<Member> inMemory, List<Run> runs) {}

  /** The next member of a sorted sequence, and those that follow it. */
  private record Cursor(Member next, Iterator<Member> rest) {}

  void startObject() {
    openObjects.push(new OpenObject(new ArrayList<>(), new ArrayList<>()));
  }

  /** Adds a member to the innermost open object. */
  void add(Member member) {
    openObjects.element().inMemory().add(member);
    memoryUsed += member.memory();
    if (memoryUsed > MEMORY_LIMIT) {
      openObjects.forEach(this::spill);
      memoryUsed = 0;
    }
  }

  /** Closes the innermost open object, and returns its members in the order of their names. */
  Iterator<Member> endObject() {
    OpenObject object = openObjects.pop();
    object.inMemory().forEach(member -> memoryUsed -= member.memory());
    object.inMemory().sort(BY_NAME);
    if (object.runs().isEmpty()) {
      return object.inMemory().iterator();
    }
    List<Iterator<Member>> sorted = new ArrayList<>(List.of(object.inMemory().iterator()));
    object.runs().forEach(run -> sorted.add(read(run)));
    return merge(sorted);
  }

  @Override
  public void close() {
    spilled.close();
  }

  private void spill(OpenObject object) {
    List<Member> members = object.inMemory();
    if (members.isEmpty()) {
      return;
    }
    members.sort(BY_NAME);
    object.runs().add(new Run(spilled.size(), members.size()));
    DataOutputStream out = new DataOutputStream(spilled);
    try {
      for (Member member : members) {
        // writeUTF takes no more than 64 KB, and a name may be longer.
        out.writeInt(member.name().length());
        out.writeChars(member.name());
        out.writeUTF(member.valueHash());
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    members.clear();
  }

  private Iterator<Member> read(Run run) {
    DataInputStream in = new DataInputStream(spilled.readFrom(run.position()));
    return Stream.generate(() -> readMember(in)).limit(run.count()).iterator();
  }

  private static Member readMember(DataInputStream in) {
    try {
      char[] name = new char[in.readInt()];
      for (int i = 0; i < name.length; i++) {
        name[i] = in.readChar();
      }
      return new Member(new String(name), in.readUTF());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static Iterator<Member> merge(List<Iterator<Member>> sorted) {
    PriorityQueue<Cursor> cursors =
        new PriorityQueue<>(Comparator.comparing(Cursor::next, BY_NAME));
    sorted.forEach(members -> advance(members, cursors));
    return new Iterator<>() {
      @Override
      public boolean hasNext() {
        return !cursors.isEmpty();
      }

      @Override
      public Member next() {
        Cursor first = cursors.remove();
        advance(first.rest(), cursors);
        return first.next();
      }
    };
  }

  private static void advance(Iterator<Member> members, PriorityQueue<Cursor> cursors) {
    if (members.hasNext()) {
      cursors.add(new Cursor(members.next(), members));
    }
  }
}
