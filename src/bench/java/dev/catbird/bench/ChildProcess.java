package dev.catbird.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.BufferedReader;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

/**
 * A {@link Driver} in another process. A call is a line of JSON on the child's standard input, and
 * its result a marked line on standard output. A child that fails says why and exits.
 */
final class ChildProcess implements AutoCloseable {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final String REPLY = "reply ";

  private final Process process;
  private final PrintStream calls;
  private final BufferedReader output;

  ChildProcess(List<String> command) throws IOException {
    process = new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT).start();
    calls = new PrintStream(process.getOutputStream(), true, UTF_8);
    output = process.inputReader(UTF_8);
  }

  static ChildProcess java(Class<? extends JavaLibrary> library, String... jvmFlags)
      throws IOException {
    return new ChildProcess(
        javaCommand(List.of(jvmFlags), JavaDriver.class.getName(), library.getName()));
  }

  /** The command that runs a main class, named first, on this JVM's class path. */
  static List<String> javaCommand(List<String> jvmFlags, String... mainAndArguments) {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(jvmFlags);
    command.addAll(List.of("-classpath", System.getProperty("java.class.path")));
    command.addAll(List.of(mainAndArguments));
    return command;
  }

  /** Its methods throw {@link EOFException} once the child has exited. */
  Driver driver() {
    return (Driver)
        Proxy.newProxyInstance(
            Driver.class.getClassLoader(),
            new Class<?>[] {Driver.class},
            (proxy, method, arguments) -> call(method, arguments));
  }

  private Object call(Method method, Object[] arguments) throws IOException, InterruptedException {
    Object values = arguments == null ? List.of() : arguments;
    calls.println(JSON.writeValueAsString(Map.of("method", method.getName(), "arguments", values)));
    for (String line = output.readLine(); line != null; line = output.readLine()) {
      if (line.startsWith(REPLY)) {
        return JSON.readValue(line.substring(REPLY.length()), method.getReturnType());
      }
      System.err.println(line);
    }
    throw new EOFException(
        "the child process exited with status %d during %s"
            .formatted(process.waitFor(), method.getName()));
  }

  /** The child's side: answers calls until the parent goes away, and then exits. */
  static void serve(Driver driver) {
    try (BufferedReader input = new BufferedReader(new InputStreamReader(System.in, UTF_8))) {
      for (String line = input.readLine(); line != null; line = input.readLine()) {
        System.out.println(REPLY + JSON.writeValueAsString(invoke(driver, JSON.readTree(line))));
      }
    } catch (IOException | ReflectiveOperationException e) {
      e.printStackTrace();
      System.exit(1);
    }
    System.exit(0);
  }

  private static Object invoke(Driver driver, JsonNode call) throws ReflectiveOperationException {
    Method method =
        Arrays.stream(Driver.class.getMethods())
            .filter(candidate -> candidate.getName().equals(call.get("method").asText()))
            .findAny()
            .orElseThrow();
    Object[] arguments = new Object[method.getParameterCount()];
    Arrays.setAll(
        arguments,
        i -> JSON.convertValue(call.get("arguments").get(i), method.getParameterTypes()[i]));
    return method.invoke(driver, arguments);
  }

  @Override
  public void close() {
    process.destroy();
    process.onExit().join();
  }
}
