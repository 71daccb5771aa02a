/** What a Spring application writes against, beside the beans of {@link dev.smartid.hibernate}. */
@NullMarked
package dev.smartid.spring;

import org.jspecify.annotations.NullMarked;
