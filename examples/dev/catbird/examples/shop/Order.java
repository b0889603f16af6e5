package dev.catbird.examples.shop;

record Order(long orderId, int cents) {}
