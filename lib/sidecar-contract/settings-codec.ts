import { hash } from 'node:crypto';
import { appliedSize } from '../formats/delivery-tools';
import { parseOrUndefined } from '../formats/json';
import type { SidecarSettings } from './settings';

/**
 * Settings as ConfigMaps: an index, which holds the start of the text and names the parts that hold the rest.
 *
 * Pods of the previous release read what this release writes. Within a format, fields may be added but never change
 * their meaning. The format is part of each key, so a release that needs a new one writes both side by side.
 */
const SETTINGS_FORMAT = 1;
const INDEX_KEY = `format-${SETTINGS_FORMAT}.index`;
const TEXT_KEY = `format-${SETTINGS_FORMAT}.json`;

/** Client-side apply copies an object into its annotations, which hold 262,144 bytes. The rest is for metadata. */
export const CONFIG_MAP_BUDGET = 240_000;

export type ConfigMapData = Readonly<Record<string, string>>;

export interface SettingsConfigMap {
  readonly name: string;
  readonly data: ConfigMapData;
}

export interface SettingsIndex {
  readonly sha256: string;
  /** The names of the other ConfigMaps, in order. */
  readonly parts: readonly string[];
}

export function settingsIndexName(workload: string): string {
  return `${workload}-settings`;
}

/** The parts, then the index: the order in which to apply them. */
export function encodeSettings(
  indexName: string,
  settings: SidecarSettings,
  budget = CONFIG_MAP_BUDGET,
): SettingsConfigMap[] {
  const text = inertJson(settings);
  const [first, ...rest] = split(text, budget);
  const parts = rest.map((piece, i) => ({ name: `${indexName}.${i + 1}`, data: { [TEXT_KEY]: piece } }));
  const index: SettingsIndex = { sha256: hash('sha256', text), parts: parts.map((part) => part.name) };
  return [...parts, { name: indexName, data: { [INDEX_KEY]: JSON.stringify(index), [TEXT_KEY]: first } }];
}

/** Throws where this is no index that this release can read. */
export function readSettingsIndex(data: ConfigMapData): SettingsIndex {
  if (data[INDEX_KEY] === undefined) {
    const found = Object.keys(data).join(', ') || 'no key';
    throw new Error(
      `this release reads the key ${INDEX_KEY}, but the index has ${found}; run the release that wrote it`,
    );
  }
  const index = parseOrUndefined(data[INDEX_KEY]) as Partial<SettingsIndex> | null | undefined;
  if (typeof index?.sha256 !== 'string' || !Array.isArray(index.parts)) {
    throw new Error(`the key ${INDEX_KEY} is damaged; apply the manifests again`);
  }
  return { sha256: index.sha256, parts: index.parts.map(String) };
}

/** Throws unless the index and its parts, in its order, are of one and the same synth. */
export function decodeSettings(index: ConfigMapData, parts: readonly ConfigMapData[]): SidecarSettings {
  const expected = readSettingsIndex(index).sha256;
  const text = [index, ...parts].map((data) => data[TEXT_KEY] ?? '').join('');
  if (hash('sha256', text) !== expected) {
    throw new Error('the text does not match its digest: an apply is under way, or a ConfigMap was edited by hand');
  }
  return JSON.parse(text) as SidecarSettings;
}

/** ASCII with no `${`, `$$` or `{{`, so that no YAML reader, and no templating by Flux, Helm or Hive, changes it. */
function inertJson(value: unknown): string {
  return JSON.stringify(value, undefined, 1).replace(
    /[^\n -~]|\$(?=[${])|\{(?=\{)/g,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

/** What kubectl's JSON adds to the size of these characters. */
const ESCAPE_COST: Readonly<Record<string, number>> = { '"': 1, '\\': 1, '\n': 1, '<': 5, '>': 5, '&': 5 };

function split(text: string, budget: number): string[] {
  if (appliedSize(text) <= budget) return [text];
  const pieces: string[] = [];
  let start = 0;
  let size = 0;
  for (let end = 0; end < text.length; end++) {
    const cost = 1 + (ESCAPE_COST[text[end]] ?? 0);
    if (size + cost > budget) {
      pieces.push(text.slice(start, end));
      start = end;
      size = 0;
    }
    size += cost;
  }
  return [...pieces, text.slice(start)];
}
