package dev.catbird.spring;

import java.lang.annotation.Annotation;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.UndeclaredThrowableException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import org.springframework.aop.framework.autoproxy.AutoProxyUtils;
import org.springframework.aop.scope.ScopedProxyUtils;
import org.springframework.aop.support.AopUtils;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.core.MethodIntrospector;
import org.springframework.core.ResolvableType;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.scheduling.annotation.Async;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/** A bean's method that carries one of this package's annotations, called through its proxy. */
final class BeanMethod {
  private static final List<Class<? extends Annotation>> ANNOTATIONS =
      List.of(HandleJob.class, ConsumeMessages.class, ScheduledJob.class);

  private final Class<?> beanClass;
  private final Method method;
  private final Supplier<Object> bean;
  private final Method invocable;

  private BeanMethod(
      ConfigurableListableBeanFactory beans, String name, Class<?> beanClass, Method method) {
    this.beanClass = beanClass;
    this.method = method;
    Object first = beans.getBean(name);
    this.bean = beans.isSingleton(name) ? () -> first : () -> beans.getBean(name);
    requireCallable(AopUtils.isAopProxy(first));
    this.invocable = AopUtils.selectInvocableMethod(method, first.getClass());
    ReflectionUtils.makeAccessible(invocable);
  }

  static List<BeanMethod> allIn(ConfigurableListableBeanFactory beans) {
    List<BeanMethod> found = new ArrayList<>();
    for (String name : beans.getBeanNamesForType(Object.class)) {
      Class<?> type = AutoProxyUtils.determineTargetClass(beans, name);
      if (type != null && !ScopedProxyUtils.isScopedTarget(name)) {
        Class<?> beanClass = ClassUtils.getUserClass(type);
        annotatedIn(beanClass).stream()
            .sorted(Comparator.comparing(Method::toString))
            .forEach(method -> found.add(new BeanMethod(beans, name, beanClass, method)));
      }
    }
    return found;
  }

  private static Set<Method> annotatedIn(Class<?> beanClass) {
    try {
      return MethodIntrospector.selectMethods(beanClass, BeanMethod::isAnnotated);
    } catch (IllegalStateException e) {
      // A library's bean may have methods on types that are absent, and Spring lets that pass.
      LoggerFactory.getLogger(BeanMethod.class).debug("{} cannot be inspected", beanClass, e);
      return Set.of();
    }
  }

  private static boolean isAnnotated(Method method) {
    return ANNOTATIONS.stream().anyMatch(type -> AnnotatedElementUtils.hasAnnotation(method, type));
  }

  private void requireCallable(boolean proxied) {
    if (method.getReturnType() != void.class
        || AnnotatedElementUtils.hasAnnotation(method, Async.class)
        || AnnotatedElementUtils.hasAnnotation(beanClass, Async.class)) {
      throw new Misconfiguration(
          this + " returns a value or is @Async, but its work counts as done when it returns.",
          "Make it a void method that does its work on the calling thread.");
    }
    if (method.getParameterCount() > 1) {
      throw new Misconfiguration(
          this + " has several parameters.",
          "Give it one at most, and inject beans into its class.");
    }
    if (proxied && (method.getModifiers() & (Modifier.PRIVATE | Modifier.FINAL)) != 0) {
      throw new Misconfiguration(
          this + " is private or final, so the bean's proxy cannot pass calls on to it.",
          "Remove that modifier.");
    }
  }

  Class<?> beanClass() {
    return beanClass;
  }

  Method method() {
    return method;
  }

  <A extends Annotation> @Nullable A annotation(Class<A> type) {
    return AnnotatedElementUtils.findMergedAnnotation(method, type);
  }

  /** The parameter's type, or {@link ResolvableType#NONE}. */
  ResolvableType parameter() {
    return method.getParameterCount() == 0
        ? ResolvableType.NONE
        : ResolvableType.forMethodParameter(method, 0, beanClass);
  }

  /** Calls the method, with the argument if it takes one, and throws what it throws. */
  void call(@Nullable Object argument) throws Exception {
    try {
      if (method.getParameterCount() == 0) {
        invocable.invoke(bean.get());
      } else {
        invocable.invoke(bean.get(), argument);
      }
    } catch (InvocationTargetException e) {
      Throwable thrown = Objects.requireNonNullElse(e.getCause(), e);
      if (thrown instanceof Error error) {
        throw error;
      }
      throw thrown instanceof Exception own ? own : new UndeclaredThrowableException(thrown);
    }
  }

  @Override
  public String toString() {
    return ClassUtils.getShortName(beanClass) + "." + method.getName();
  }
}
