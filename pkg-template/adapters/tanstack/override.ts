/** A view of an object with some members replaced. A copy would lose a class instance's state. */
export function override<T extends object>(source: T, members: Partial<T>): T {
  return new Proxy(Object.create(source), {
    get(_target, key) {
      if (Object.hasOwn(members, key)) return Reflect.get(members, key);
      const value = Reflect.get(source, key);
      return typeof value === 'function' ? value.bind(source) : value;
    },
  });
}
