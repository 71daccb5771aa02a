package dev.smartid.spring;

import dev.smartid.spring.shop.Shop;
import dev.smartid.testing.Scratch;

/** The same without open-in-view. */
class ClosedViewWebTest extends WebTest {
  @Override
  App start(Scratch empty) {
    return new App(empty, Shop.class, "spring.jpa.open-in-view=false");
  }
}
