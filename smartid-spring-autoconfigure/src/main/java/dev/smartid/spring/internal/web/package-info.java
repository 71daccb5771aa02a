/** Problem details. Not API; any release may change it. */
@NullMarked
package dev.smartid.spring.internal.web;

import org.jspecify.annotations.NullMarked;
