/** What all pages share: security, paging, names for ids, and error pages. */
@NullMarked
package dev.smartid.samples.crm.web;

import org.jspecify.annotations.NullMarked;
