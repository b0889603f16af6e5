package library;

import jakarta.persistence.Entity;
import jakarta.persistence.Id;

@Entity
class Book {
  @Id String title;
  boolean catalogued;

  Book() {}

  Book(String title) {
    this.title = title;
  }
}
