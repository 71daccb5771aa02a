package dev.smartid.hibernate.differential;

import jakarta.persistence.EntityManager;
import java.util.List;
import java.util.function.Consumer;

/**
 * Ordinary JPA calls, which a seed chooses. It is public, as its twins have other class loaders.
 */
public interface Program {
  /** Makes some calls, and returns what they have shown. It first says what it is about to do. */
  String step(EntityManager em, long seed, Consumer<String> log);

  /** All entities, as {@code find}, associations and queries show them. */
  List<String> everything(EntityManager em);

  /** A transaction has ended. The copies that it has detached count only if it has committed. */
  void ended(boolean committed);
}
