/**
 * Besides the library, it names only what Hibernate, an automatic module, cannot ask for itself.
 */
open module app {
  requires dev.smartid;
  requires com.h2database;
  requires jakarta.xml.bind;
  requires java.naming;
  requires net.bytebuddy;
  requires org.hibernate.models;
  requires org.jboss.logging;
}
