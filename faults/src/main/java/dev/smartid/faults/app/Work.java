package dev.smartid.faults.app;

import static dev.smartid.hibernate.EntityVersion.Status.LIVE;
import static dev.smartid.hibernate.EntityVersion.Status.TRASHED;
import static java.util.Objects.requireNonNull;

import dev.smartid.SmartId;
import dev.smartid.faults.app.Model.Account;
import dev.smartid.faults.app.Model.Booking;
import dev.smartid.faults.app.Model.Contact;
import dev.smartid.faults.app.Model.Draft;
import dev.smartid.faults.app.Model.Item;
import dev.smartid.faults.app.Model.Line;
import dev.smartid.faults.app.Model.Note;
import dev.smartid.faults.app.Model.Payment;
import dev.smartid.faults.app.Model.Purchase;
import dev.smartid.faults.app.Model.Ticket;
import dev.smartid.faults.app.Model.Valued;
import dev.smartid.hibernate.EntityVersion;
import dev.smartid.hibernate.Paging;
import dev.smartid.hibernate.SmartSession;
import dev.smartid.hibernate.VersionQuery;
import jakarta.persistence.LockModeType;
import jakarta.persistence.OptimisticLockException;
import jakarta.persistence.PersistenceException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.hibernate.LockMode;
import org.hibernate.Session;
import org.hibernate.StatelessSession;
import org.jspecify.annotations.Nullable;

/** Carries out one request, and notes the versions that it should leave. */
final class Work {
  private static final int LINES = 2;
  private static final int BATCH = 12;

  private final Session session;
  private final SmartSession smart;
  private final Request request;
  private final List<Effect> effects = new ArrayList<>();
  private @Nullable Runnable loneWrite;

  private Work(Session session, Request request) {
    this.session = session;
    this.smart = SmartSession.of(session);
    this.request = request;
  }

  static void run(Session session, Request request) {
    Work work = new Work(session, request);
    switch (request.operation()) {
      case SET_UP -> work.setUp();
      case TRANSFER, ABANDON -> work.transfer();
      case BULK -> work.bulk();
      case PAY -> work.pay();
      case EDIT -> work.edit();
      case TOGGLE -> work.toggle();
      case UPSERT -> work.upsert();
      case TAG -> work.tag();
      case STOCK -> work.stock();
      case COUNT -> work.items().forEach(item -> work.add(item, request.amount()));
      case MISTAKE -> work.mistake();
      case RECOUNT ->
          work.items().stream().findFirst().ifPresent(item -> work.addInBulk(List.of(item)));
      case UNDO -> work.undo();
      case CLEAR -> work.items().forEach(work::remove);
      case DRAFT -> work.draft();
      case REVISE -> work.revise();
      case DISCARD -> work.discard();
      case OPEN -> work.open();
      case ATTACH -> work.attach();
      case CLOSE -> work.close();
      case STATELESS, OUTSIDE ->
          throw new IllegalArgumentException("It takes no stateful session.");
    }
    session.persist(new Receipt(request.attempt(), work.effects));
    if (work.loneWrite != null) {
      session.flush(); // or the commit would write the receipt too
      work.loneWrite.run();
    }
  }

  static void run(StatelessSession session, Request request) {
    Account account = session.get(Account.class, request.subject(), LockMode.PESSIMISTIC_WRITE);
    account.amount += request.amount();
    session.update(account);
    Effect effect =
        new Effect(SmartId.of("account", account.id).toString(), LIVE, request.amount(), true);
    session.insert(new Receipt(request.attempt(), List.of(effect)));
  }

  private void setUp() {
    for (long key = 0; key < Request.ACCOUNTS; key++) {
      Account account = new Account();
      account.id = key;
      create(account);
      Purchase purchase = new Purchase();
      purchase.id = key;
      purchase.amount = request.amount();
      purchase.updateLargeFields();
      create(purchase);
      for (int i = 0; i < LINES; i++) {
        Line line = new Line();
        line.id = key * LINES + i;
        line.purchase = purchase;
        create(line);
      }
    }
  }

  private void transfer() {
    Booking booking = new Booking();
    booking.payer = charge(request.subject());
    session.flush();
    pause(smart.idOf(booking.payer));
    add(lock(request.other()), request.amount());
    create(booking);
    if (request.operation() == Operation.ABANDON) {
      writeVersions(smart.idOf(booking));
    }
  }

  private void bulk() {
    List<Long> keys = List.of(request.subject(), request.other());
    session
        .createMutationQuery("update Account set amount = amount + :added where id in :keys")
        .setParameter("added", request.amount())
        .setParameterList("keys", keys)
        .executeUpdate();
    keys.forEach(key -> expect(SmartId.of("account", key), LIVE, request.amount()));
  }

  private void pay() {
    Payment payment = new Payment();
    payment.reference = request.subject();
    payment.amount = request.amount();
    if (smart.persistOnce(payment).created()) {
      expect(payment.id, LIVE, payment.amount);
      charge(request.other());
    }
  }

  private void edit() {
    charge(request.subject());
    Purchase purchase = find(Purchase.class, request.subject(), LockModeType.NONE);
    if (purchase != null) {
      add(purchase, request.amount());
      purchase.lines.forEach(line -> add(line, request.amount()));
      purchase.updateLargeFields();
      if (request.amount() % 2 == 1) {
        writeVersions(smart.idOf(purchase)); // the commit must then replace this version
      }
      if (!purchase.coupons.remove(request.other())) {
        purchase.coupons.add(request.other());
      }
    }
  }

  /**
   * The charge keeps others off the purchase, so that this transaction knows what it does to it.
   */
  private void toggle() {
    charge(request.subject());
    SmartId id = SmartId.of("purchase", request.subject());
    Optional<Object> live = smart.find(id);
    live.ifPresentOrElse(session::remove, () -> smart.trash().restore(id));
    EntityVersion.Status status = live.isPresent() ? TRASHED : LIVE;
    expect(id, status, 0);
    for (int i = 0; i < LINES; i++) {
      expect(SmartId.of("line", request.subject() * LINES + i), status, 0);
    }
  }

  private void upsert() {
    smart.upsert(Contact.class, contactId(), contact -> contact.amount += request.amount());
    expect(contactId(), LIVE, request.amount());
  }

  private void tag() {
    Contact contact = smart.find(Contact.class, contactId()).orElse(null);
    if (contact == null) {
      return;
    }
    add(contact, request.amount()); // so its @Version value also guards the contact's tags
    session.flush();
    String name = "topic-" + request.other();
    SmartId tag = SmartId.of("tag", name);
    SmartId link = contact.id.link("tagLink", tag);
    if (smart.find(link).isPresent()) {
      smart.tags().remove(contact.id, name);
      expect(link, TRASHED, 0);
    } else {
      smart.tags().add(contact.id, name);
      expect(link, LIVE, 0);
      effects.add(new Effect(tag.toString(), LIVE, 0, false));
    }
  }

  private void stock() {
    charge(request.subject() % Request.ACCOUNTS); // which lets other nodes abort it
    session.flush();
    for (int i = 0; i < BATCH; i++) {
      Item item = new Item();
      item.id = request.subject() * BATCH + i;
      create(item);
    }
    Stream.generate(Booking::new).limit(BATCH).forEach(this::create);
  }

  private List<Item> items() {
    return session
        .createSelectionQuery("from Item where id between :first and :last order by id", Item.class)
        .setParameter("first", request.subject() * BATCH)
        .setParameter("last", (request.subject() + 1) * BATCH - 1)
        .getResultList();
  }

  private void mistake() {
    List<Item> items = items();
    addInBulk(items.subList(0, items.size() / 2));
    items.stream().skip(items.size() * 3L / 4).forEach(this::remove);
    create(new Booking());
  }

  private void addInBulk(List<Item> items) {
    session
        .createMutationQuery("update Item set amount = amount + :added where id in :keys")
        .setParameter("added", request.amount())
        .setParameterList("keys", items.stream().map(item -> item.id).toList())
        .executeUpdate();
    items.forEach(item -> expect(smart.idOf(item), LIVE, request.amount()));
  }

  /** The mistake's receipt says what its opposite is. A racing undo may have done that already. */
  private void undo() {
    Receipt mistake = find(Receipt.class, request.undone(), LockModeType.NONE);
    if (mistake == null) {
      throw new OptimisticLockException("The mistake has yet to reach this node.");
    }
    if (smart.history().undo(VersionQuery.all().byActor(request.undone())).changed().isEmpty()) {
      return;
    }
    for (Effect effect : mistake.effects()) {
      SmartId id = SmartId.parse(effect.entity());
      if (id.type().equals("booking")) {
        expect(id, TRASHED, 0);
      } else {
        expect(id, LIVE, -effect.added());
      }
    }
    pause(SmartId.parse(mistake.effects().get(0).entity()));
  }

  private void draft() {
    Draft draft = new Draft();
    draft.id = request.subject();
    draft.amount = request.amount();
    expect(SmartId.of("draft", draft.id), LIVE, draft.amount);
    loneWrite = () -> session.persist(draft);
  }

  private void revise() {
    Draft draft = find(Draft.class, request.subject(), LockModeType.NONE);
    if (draft != null) {
      expect(smart.idOf(draft), LIVE, request.amount());
      loneWrite = () -> draft.amount += request.amount();
    }
  }

  private void discard() {
    Draft draft = find(Draft.class, request.subject(), LockModeType.NONE);
    if (draft != null) {
      expect(smart.idOf(draft), TRASHED, 0);
      loneWrite = () -> session.remove(draft);
    }
  }

  private void open() {
    Ticket ticket = new Ticket();
    ticket.id = request.subject();
    create(ticket);
  }

  private void attach() {
    Ticket ticket = find(Ticket.class, request.subject(), LockModeType.NONE);
    if (ticket != null) {
      SmartId note = smart.attach(ticket, new Note()).id;
      expect(note, LIVE, 0);
      pause(note);
    }
  }

  private void close() {
    Ticket ticket = find(Ticket.class, request.subject(), LockModeType.NONE);
    if (ticket != null) {
      SmartId id = smart.idOf(ticket);
      remove(ticket);
      effects.add(new Effect(id.child("note").toString(), TRASHED, 0, false));
      pause(id);
    }
  }

  private SmartId contactId() {
    return SmartId.external("contact", "crm", Long.toString(request.subject()));
  }

  private Account lock(long key) {
    return requireNonNull(find(Account.class, key, LockModeType.PESSIMISTIC_WRITE));
  }

  /**
   * On PostgreSQL, Hibernate's {@code find} answers a lost connection with null and a doomed
   * transaction.
   */
  private <T> @Nullable T find(Class<T> type, Object key, LockModeType lock) {
    T entity = session.find(type, key, lock);
    if (session.getTransaction().getRollbackOnly()) {
      throw new PersistenceException(new SQLException("The find failed.", "08006"));
    }
    return entity;
  }

  private Account charge(long key) {
    Account account = lock(key);
    add(account, -request.amount());
    return account;
  }

  private void create(Valued entity) {
    entity.amount = request.amount();
    session.persist(entity);
    expect(smart.idOf(entity), LIVE, entity.amount);
  }

  private void remove(Valued entity) {
    expect(smart.idOf(entity), TRASHED, 0);
    session.remove(entity);
  }

  private void add(Valued entity, long amount) {
    entity.amount += amount;
    expect(smart.idOf(entity), LIVE, amount);
  }

  private void expect(SmartId id, EntityVersion.Status status, long added) {
    effects.add(new Effect(id.toString(), status, added, true));
  }

  /** Pauses with the versions so far in the database, where a rollback has to undo them. */
  private void pause(SmartId changed) {
    if (request.pauseUntil() > 0) {
      writeVersions(changed);
      while (System.currentTimeMillis() < request.pauseUntil()) {
        LockSupport.parkUntil(request.pauseUntil());
      }
    }
  }

  private void writeVersions(SmartId changed) {
    if (smart.history().versions(changed, Paging.newest(1)).isEmpty()) {
      throw new IllegalStateException(
          changed + " has no version in the transaction that changed it.");
    }
  }
}
