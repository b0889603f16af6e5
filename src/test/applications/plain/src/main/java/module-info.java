module plain {
  requires dev.catbird;
  requires java.naming;
  requires org.postgresql.jdbc;

  opens plain to
      com.fasterxml.jackson.databind;
}
