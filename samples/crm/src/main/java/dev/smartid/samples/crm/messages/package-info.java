/** Messages, some of which have a composed e-mail side. */
@NullMarked
package dev.smartid.samples.crm.messages;

import org.jspecify.annotations.NullMarked;
