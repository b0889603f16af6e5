<configuration>
  <appender name="console" class="ch.qos.logback.core.ConsoleAppender">
    <target>System.err</target>
    <encoder>
      <pattern>%d{HH:mm:ss.SSS} %-5level [%thread] %logger{0}: %msg%n</pattern>
    </encoder>
  </appender>

  <!-- The pool warns of every connection that a test breaks on purpose. -->
  <logger name="com.zaxxer.hikari" level="ERROR"/>

  <!-- Tests have rows refused, and brokers stopped, on purpose. -->
  <logger name="org.hibernate" level="OFF"/>
  <logger name="kafka" level="OFF"/>
  <logger name="org.apache.kafka" level="OFF"/>
  <logger name="state.change.logger" level="OFF"/>
  <logger name="io.debezium" level="ERROR"/>

  <root level="WARN">
    <appender-ref ref="console"/>
  </root>
</configuration>
