package library;

import org.springframework.data.repository.CrudRepository;

interface Books extends CrudRepository<Book, String> {}
