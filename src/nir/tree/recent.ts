const KEPT = 4;

/**
 * Remembers what `compute` gave for the last few keys, as each dump of a log takes part in two checks. A WeakMap would
 * make every value outlive the young generation, and collecting them then costs more than computing them.
 */
export function recently<Key extends object, Value>(compute: (key: Key) => Value): (key: Key) => Value {
  const keys: Key[] = [];
  const values: Value[] = [];
  let next = 0;
  return (key) => {
    const at = keys.indexOf(key);
    if (at >= 0) return values[at];
    const value = compute(key);
    keys[next] = key;
    values[next] = value;
    next = (next + 1) % KEPT;
    return value;
  };
}
