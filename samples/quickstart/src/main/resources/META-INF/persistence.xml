<?xml version="1.0" encoding="UTF-8"?>
<persistence xmlns="https://jakarta.ee/xml/ns/persistence"
             xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
             xsi:schemaLocation="https://jakarta.ee/xml/ns/persistence https://jakarta.ee/xml/ns/persistence/persistence_3_0.xsd"
             version="3.0">
  <!-- SmartId needs no entry here: being on the class path is enough. -->
  <persistence-unit name="quickstart" transaction-type="RESOURCE_LOCAL">
    <class>dev.smartid.samples.quickstart.Message</class>
    <class>dev.smartid.samples.quickstart.Email</class>
    <class>dev.smartid.samples.quickstart.Task</class>
    <properties>
      <!-- Creates the tables that are missing, and drops none. -->
      <property name="hibernate.hbm2ddl.auto" value="update"/>
      <property name="hibernate.hbm2ddl.halt_on_error" value="true"/>
    </properties>
  </persistence-unit>
</persistence>
