package dev.catbird.examples;

import dev.catbird.http.ServletAdapter;
import dev.catbird.wire.Wire;
import jakarta.servlet.ServletContext;
import jakarta.servlet.ServletRegistration;

/** Mounts a wire in a servlet container, from an initializer or a context listener. */
public final class WireServlet {
  private WireServlet() {}

  public static void mount(ServletContext context, Wire wire) {
    ServletRegistration.Dynamic servlet = context.addServlet("wire", new ServletAdapter(wire));
    servlet.setAsyncSupported(true);
    servlet.addMapping("/wire/*");
  }
}
