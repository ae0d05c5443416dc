export async function serve(_: unknown): Promise<void> {}
export async function demo(_: unknown): Promise<void> {}
