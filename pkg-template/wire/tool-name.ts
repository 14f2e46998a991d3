/** The nearest name that every provider accepts. */
export const portableName = (name: string): string => name.replace(/[^\w-]/g, '_').slice(0, 64);
