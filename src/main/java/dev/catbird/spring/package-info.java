/** Auto-configuration for Spring Boot. */
@NullMarked
package dev.catbird.spring;

import org.jspecify.annotations.NullMarked;
