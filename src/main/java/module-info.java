/** A durable stream, background jobs and workflows on PostgreSQL. */
module dev.catbird {
  requires transitive java.sql;
  requires transitive org.jspecify;
  requires transitive com.fasterxml.jackson.databind;
  requires com.fasterxml.jackson.datatype.jdk8;
  requires com.fasterxml.jackson.datatype.jsr310;
  requires com.cronutils;
  requires flyway.core;
  requires java.management;
  requires java.naming;
  requires org.postgresql.jdbc;
  requires org.slf4j;

  exports dev.catbird;
  exports dev.catbird.codec;
  exports dev.catbird.error;
  exports dev.catbird.job;
  exports dev.catbird.stream;

  opens dev.catbird.codec to
      com.fasterxml.jackson.databind;
  opens dev.catbird.internal.store to
      com.fasterxml.jackson.databind;
}
