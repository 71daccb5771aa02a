package dev.smartid.hibernate.internal.support;

import java.lang.ref.ReferenceQueue;
import java.lang.ref.WeakReference;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A thread-safe map that compares its keys by identity, and does not keep them alive. */
public final class WeakIdentityMap<V> {
  private final Map<Object, V> entries = new ConcurrentHashMap<>();
  private final ReferenceQueue<Object> collected = new ReferenceQueue<>();

  public @Nullable V get(Object key) {
    if (entries.isEmpty()) {
      return null;
    }
    dropCollected();
    return entries.get(new Probe(key));
  }

  public void put(Object key, V value) {
    dropCollected();
    entries.put(new Key(key, collected), value);
  }

  public V computeIfAbsent(Object key, Supplier<V> value) {
    V known = get(key);
    return known != null
        ? known
        : entries.computeIfAbsent(new Key(key, collected), absent -> value.get());
  }

  /** Mostly the key is absent, and finding that out takes no lock. */
  public void remove(Object key) {
    if (get(key) != null) {
      entries.remove(new Probe(key));
    }
  }

  private void dropCollected() {
    for (Object stale = collected.poll(); stale instanceof Key old; stale = collected.poll()) {
      entries.remove(old);
    }
  }

  /** Looks a key up without making a reference, which the garbage collector would have to track. */
  private record Probe(Object referent) {
    @Override
    public boolean equals(@Nullable Object other) {
      return other instanceof Key key && key.refersTo(referent);
    }

    @Override
    public int hashCode() {
      return System.identityHashCode(referent);
    }
  }

  private static final class Key extends WeakReference<Object> {
    private final int hash;

    Key(Object referent, ReferenceQueue<Object> queue) {
      super(referent, queue);
      hash = System.identityHashCode(referent);
    }

    @Override
    public boolean equals(@Nullable Object other) {
      Object referent = get();
      return this == other
          || (referent != null && other instanceof Key key && key.refersTo(referent));
    }

    @Override
    public int hashCode() {
      return hash;
    }
  }
}
