import { Refusal } from './refusal.ts';

export const packageFormats = ['tar.gz', 'deb', 'exe'] as const;
export type PackageFormat = (typeof packageFormats)[number];

/** What a server package is, as its file's name says. */
export interface ServerPackage {
  version: string;
  /** Such as linux-x64 or win-x64. */
  platform: string;
  format: PackageFormat;
}

const debianArchitectures: Record<string, string> = { 'linux-x64': 'amd64', 'linux-arm64': 'arm64' };

/** The version and the architecture as a deb gives them. */
export function debianTerms({ version, platform }: ServerPackage): { version: string; architecture: string } {
  // In Debian's order a tilde comes before the release, as a hyphen does in npm's.
  return { version: version.replaceAll('-', '~'), architecture: debianArchitectures[platform] ?? platform };
}

/** The one folder at the top of a tar.gz. */
export function topFolderOf({ version, platform }: ServerPackage): string {
  return `drover-server-${version}-${platform}`;
}

export function packageFileName(server: ServerPackage): string {
  if (server.format !== 'deb') return `${topFolderOf(server)}.${server.format}`;
  const { version, architecture } = debianTerms(server);
  return `drover-server_${version}_${architecture}.deb`;
}

const kinds: Omit<ServerPackage, 'version'>[] = [
  { platform: 'linux-x64', format: 'tar.gz' },
  { platform: 'linux-x64', format: 'deb' },
  { platform: 'linux-arm64', format: 'tar.gz' },
  { platform: 'linux-arm64', format: 'deb' },
  { platform: 'win-x64', format: 'exe' },
];

export const packagePlatforms: string[] = [...new Set(kinds.map(({ platform }) => platform))];

export function packageNamed(fileName: string): ServerPackage | undefined {
  // A browser numbers a file that is downloaded twice.
  const name = fileName.replace(/ ?\(\d+\)(?=\.)/, '');
  const version =
    /^drover-server[-_](\d[\w.~-]*?)[-_](linux|win|amd64|arm64)/.exec(name)?.[1]?.replaceAll('~', '-') ?? '';
  return kinds.map((kind) => ({ ...kind, version })).find((each) => version && packageFileName(each) === name);
}

export function requirePackageNamed(fileName: string): ServerPackage {
  const found = packageNamed(fileName);
  if (found) return found;
  const examples = kinds.slice(0, 2).concat(kinds.slice(-1));
  const names = examples.map((kind) => packageFileName({ ...kind, version: 'VERSION' })).join(', ');
  throw new Refusal('invalid', `${fileName} is not a server package. Those are named like ${names}.`);
}
