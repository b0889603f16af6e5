package dev.catbird.spring;

import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.context.annotation.Condition;
import org.springframework.context.annotation.ConditionContext;
import org.springframework.context.annotation.Conditional;
import org.springframework.core.annotation.MergedAnnotation;
import org.springframework.core.type.AnnotatedTypeMetadata;

/** As Boot's condition on a property, which would take a misspelt value for "off". */
@Retention(RetentionPolicy.RUNTIME)
@Conditional(ConditionalOnSwitch.IsOn.class)
@interface ConditionalOnSwitch {
  /** The properties, of which the first that is set counts. */
  String[] value();

  boolean byDefault() default true;

  final class IsOn implements Condition {
    @Override
    public boolean matches(ConditionContext context, AnnotatedTypeMetadata metadata) {
      MergedAnnotation<?> condition = metadata.getAnnotations().get(ConditionalOnSwitch.class);
      Binder binder = Binder.get(context.getEnvironment());
      for (String property : condition.getStringArray("value")) {
        if (binder.bind(property, Boolean.class).isBound()) {
          return binder.bind(property, Boolean.class).get();
        }
      }
      return condition.getBoolean("byDefault");
    }
  }
}
