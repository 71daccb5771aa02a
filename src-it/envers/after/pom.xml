<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0"
         xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.smartid.it</groupId>
    <artifactId>envers</artifactId>
    <version>1</version>
  </parent>

  <artifactId>envers-after</artifactId>

  <dependencies>
    <dependency>
      <groupId>dev.smartid</groupId>
      <artifactId>smartid-spring-autoconfigure</artifactId>
      <version>@project.version@</version>
    </dependency>
  </dependencies>
</project>
