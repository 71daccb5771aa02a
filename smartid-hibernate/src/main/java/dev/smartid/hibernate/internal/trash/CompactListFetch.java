package dev.smartid.hibernate.internal.trash;

import dev.smartid.hibernate.internal.compat.Decorators;
import java.util.Arrays;
import java.util.List;
import org.hibernate.LockMode;
import org.hibernate.collection.spi.CollectionInitializerProducer;
import org.hibernate.collection.spi.CollectionSemantics;
import org.hibernate.metamodel.mapping.PluralAttributeMapping;
import org.hibernate.spi.NavigablePath;
import org.hibernate.sql.results.graph.AssemblerCreationState;
import org.hibernate.sql.results.graph.DomainResult;
import org.hibernate.sql.results.graph.Fetch;
import org.hibernate.sql.results.graph.Initializer;
import org.hibernate.sql.results.graph.InitializerParent;
import org.hibernate.sql.results.graph.collection.CollectionInitializer;
import org.hibernate.sql.results.graph.collection.internal.ListInitializer;

/**
 * Fetches a {@link CompactListType}. If the list is already loaded, Hibernate would look each row's
 * member up in it by the stored position, which counts trashed members. This takes it from the row.
 */
public final class CompactListFetch implements CollectionInitializerProducer {
  private final Fetch index;
  private final Fetch element;

  private CompactListFetch(List<Fetch> parts) {
    this.index = parts.get(0);
    this.element = parts.get(1);
  }

  /** Makes a list's semantics fetch in this way. */
  public static CollectionSemantics<?, ?> in(CollectionSemantics<?, ?> standard) {
    return Decorators.around(
        CollectionSemantics.class,
        standard,
        (method, arguments, call) -> {
          List<Fetch> parts =
              method.equals("createInitializerProducer")
                  ? Arrays.stream(arguments)
                      .filter(Fetch.class::isInstance)
                      .map(Fetch.class::cast)
                      .toList()
                  : List.of();
          return parts.isEmpty()
              ? call.get()
              : new CompactListFetch(parts); // a list that loads by itself comes without parts
        });
  }

  @Override
  public CollectionInitializer<?> produceInitializer(
      NavigablePath path,
      PluralAttributeMapping attribute,
      InitializerParent<?> parent,
      LockMode lock,
      DomainResult<?> key,
      DomainResult<?> valueKey,
      boolean isResult,
      AssemblerCreationState state) {
    return new ListInitializer(
        path, attribute, parent, lock, key, valueKey, isResult, state, index, element) {
      @Override
      protected void resolveInstanceSubInitializers(ImmediateCollectionInitializerData data) {
        Initializer<?> member = getElementAssembler().getInitializer();
        if (member != null) {
          member.resolveKey(data.getRowProcessingState());
        }
      }
    };
  }
}
