import type { SecretField } from '../protocol/keeper';

export function withoutSecret(line: string, secret: SecretField | undefined): string {
  if (!secret || !line.includes(secret.marker)) return line;
  try {
    const kept = JSON.parse(line, (name, value: unknown) => (name === secret.name ? undefined : value)) as object;
    return 'type' in kept && kept.type === secret.lineType ? JSON.stringify(kept) : line;
  } catch {
    return line;
  }
}
