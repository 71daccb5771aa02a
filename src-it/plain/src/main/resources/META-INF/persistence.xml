<?xml version="1.0" encoding="UTF-8"?>
<persistence xmlns="https://jakarta.ee/xml/ns/persistence" version="3.0">
  <persistence-unit name="notes">
    <class>notes.Note</class>
    <properties>
      <property name="jakarta.persistence.jdbc.url" value="jdbc:h2:mem:notes"/>
      <property name="hibernate.hbm2ddl.auto" value="create-only"/>
    </properties>
  </persistence-unit>
</persistence>
