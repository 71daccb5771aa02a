package dev.smartid.hibernate.internal.orm;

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
 * member up in it by the stored position, which counts trashed members. This takes the member from
 * the row instead.
 */
public final class CompactListFetch implements CollectionInitializerProducer {
  private final Fetch index;
  private final Fetch element;

  private CompactListFetch(Fetch index, Fetch element) {
    this.index = index;
    this.element = element;
  }

  /** Makes a list's semantics fetch in this way. */
  public static CollectionSemantics<?, ?> in(CollectionSemantics<?, ?> standard) {
    return Decorators.around(
        CollectionSemantics.class,
        standard,
        (method, arguments, call) ->
            // The shorter overload is for a list that loads by itself.
            method.equals("createInitializerProducer")
                    && arguments.length == 8
                    && arguments[5] instanceof Fetch index
                    && arguments[6] instanceof Fetch element
                ? new CompactListFetch(index, element)
                : call.get());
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
