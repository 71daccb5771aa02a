package dev.smartid.envers;

/** Envers as it comes: its default strategy, and deletes without data. */
class DefaultStrategyTest extends RandomHistory {}
