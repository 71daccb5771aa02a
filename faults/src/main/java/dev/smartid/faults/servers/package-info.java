/** Database servers that last for one trial, and the network in front of them. */
@NullMarked
package dev.smartid.faults.servers;

import org.jspecify.annotations.NullMarked;
