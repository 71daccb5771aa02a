<?xml version="1.0" encoding="UTF-8"?>
<persistence xmlns="https://jakarta.ee/xml/ns/persistence" version="3.0">
  <persistence-unit name="catalog">
    <class>catalog.Author</class>
    <class>catalog.Book</class>
    <properties>
      <property name="jakarta.persistence.jdbc.url" value="jdbc:h2:mem:catalog"/>
      <property name="hibernate.hbm2ddl.auto" value="create-only"/>
      <property name="hibernate.search.backend.directory.type" value="local-heap"/>
      <property name="hibernate.search.indexing.plan.synchronization.strategy" value="sync"/>
    </properties>
  </persistence-unit>
</persistence>
