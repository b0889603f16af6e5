package dev.catbird.examples;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.catbird.codec.JsonCodec;
import java.io.IOException;
import java.lang.reflect.Type;
import java.security.GeneralSecurityException;
import java.security.SecureRandom;
import java.util.Map;
import java.util.Objects;
import javax.crypto.Cipher;
import javax.crypto.SecretKey;
import javax.crypto.spec.GCMParameterSpec;

/** Encrypts with the current key, and decrypts with whichever key a value names. */
public record EncryptingCodec(JsonCodec inner, Map<String, SecretKey> keys, String currentKey)
    implements JsonCodec {
  private static final SecureRandom RANDOM = new SecureRandom();

  @SuppressWarnings("ArrayRecordComponent")
  record Sealed(String key, byte[] nonce, byte[] data) {}

  public EncryptingCodec {
    keys = Map.copyOf(keys);
    Objects.requireNonNull(keys.get(currentKey), "The current key is not among the keys.");
  }

  @Override
  public byte[] encode(Object value, Type type) throws Exception {
    byte[] nonce = new byte[12];
    RANDOM.nextBytes(nonce);
    byte[] data = cipher(Cipher.ENCRYPT_MODE, currentKey, nonce).doFinal(inner.encode(value, type));
    return JsonCodec.standard().encode(new Sealed(currentKey, nonce, data), Sealed.class);
  }

  @Override
  public Object decode(byte[] json, Type type) throws Exception {
    Sealed sealed = (Sealed) JsonCodec.standard().decode(json, Sealed.class);
    if (sealed == null || sealed.key() == null) {
      throw new GeneralSecurityException("The value is not encrypted.");
    }
    byte[] plain = cipher(Cipher.DECRYPT_MODE, sealed.key(), sealed.nonce()).doFinal(sealed.data());
    try {
      return inner.decode(plain, type);
    } catch (Exception e) {
      // Without the cause: a parser's message quotes its input, and errors are stored.
      throw new IOException("The decrypted value does not fit: " + e.getClass().getSimpleName());
    }
  }

  private Cipher cipher(int mode, String key, byte[] nonce) throws GeneralSecurityException {
    if (!keys.containsKey(key)) {
      throw new GeneralSecurityException("There is no key \"" + key + "\" in this process.");
    }
    Cipher cipher = Cipher.getInstance("AES/GCM/NoPadding");
    cipher.init(mode, keys.get(key), new GCMParameterSpec(128, nonce));
    cipher.updateAAD(key.getBytes(UTF_8));
    return cipher;
  }

  @Override
  public String toString() {
    return "A codec that encrypts with key \"" + currentKey + "\"";
  }
}
