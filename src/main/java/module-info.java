/** A durable stream, background jobs and workflows on PostgreSQL. */
module dev.catbird {
  requires transitive java.sql;
  requires transitive org.jspecify;
  requires transitive com.fasterxml.jackson.databind;
  requires com.fasterxml.jackson.datatype.jdk8;
  requires com.fasterxml.jackson.datatype.jsr310;
  requires com.cronutils;
  requires java.management;
  requires java.naming;
  requires java.net.http;
  requires jdk.httpserver;
  requires org.postgresql.jdbc;
  requires org.slf4j;
  requires static ch.qos.logback.classic;
  requires static ch.qos.logback.core;
  requires static com.auth0.jwt;
  requires static com.zaxxer.hikari;
  requires static flyway.core;
  requires static gg.jte.runtime;
  requires static info.picocli;
  requires static io.opentelemetry.api;
  requires static io.opentelemetry.context;
  requires static jakarta.servlet;
  requires static java.compiler;
  requires static kafka.clients;
  requires static micrometer.core;
  requires static micrometer.registry.prometheus;
  requires static org.apache.commons.text;
  requires static org.junit.jupiter.api;
  requires static org.yaml.snakeyaml;
  requires static redis.clients.jedis;
  requires static spring.aop;
  requires static spring.beans;
  requires static spring.boot;
  requires static spring.boot.actuator;
  requires static spring.boot.autoconfigure;
  requires static spring.boot.health;
  requires static spring.context;
  requires static spring.core;
  requires static spring.jdbc;
  requires static spring.security.web;
  requires static spring.tx;
  requires static spring.web;
  requires static tools.jackson.databind;

  exports dev.catbird;
  exports dev.catbird.codec;
  exports dev.catbird.dashboard;
  exports dev.catbird.error;
  exports dev.catbird.http;
  exports dev.catbird.job;
  exports dev.catbird.micrometer;
  exports dev.catbird.otel;
  exports dev.catbird.relay;
  exports dev.catbird.spring;
  exports dev.catbird.stream;
  exports dev.catbird.testing;
  exports dev.catbird.wire;

  // To all, because Spring may be on the class path.
  opens dev.catbird.spring;
  opens dev.catbird.testing;
  opens dev.catbird.codec to
      com.fasterxml.jackson.databind;
  opens dev.catbird.internal.store to
      com.fasterxml.jackson.databind;
}
