/** Orders, their links to products, and payments that are safe to retry. */
@NullMarked
package dev.smartid.samples.crm.orders;

import org.jspecify.annotations.NullMarked;
