// Rules files: the pure rules of one build in one script, kept under its SHA-256 as manifests are.
import { rulesStatement } from '../core/events/chain.ts';
import { keyIdOf, signerOf } from '../core/events/signatures.ts';
import type { StoredRules } from '../resources/bundle.ts';
import type { TenantScope } from './database.ts';
import type { Keyring } from './keyring.ts';
import { getKnowledge, INSTALLATION, putKnowledge } from './knowledge.ts';

export interface RulesFile {
  id: string;
  /** The script, gzipped and in base64. */
  packed: string;
}

/**
 * Stores and signs the rules file, so that someone who can only write to the database cannot substitute other rules.
 */
export async function keepRules(
  installation: TenantScope,
  { id, packed }: RulesFile,
  { publicKey, sign }: Keyring,
): Promise<void> {
  const key = `${id}/${keyIdOf(publicKey)}`;
  if (await getKnowledge(installation, 'rules_signature', key)) return;
  await putKnowledge(installation, 'rules', id, packed);
  await putKnowledge(installation, 'rules_signature', key, sign(rulesStatement(id)));
}

/**
 * Reads rules files, except `own`. Each comes with its signatures by `signers`, or with all if it has none of those.
 */
export async function readRules(
  scope: TenantScope,
  ids: string[],
  signers: string[],
  own: RulesFile,
): Promise<Map<string, StoredRules>> {
  const rows = await scope.query<{ key: string; content: string }>(
    `select key, content from bridle.knowledge where $1::text is not null and tenant = $2
       and (domain = 'rules' and key = any($3) and key <> $4 or domain = 'rules_signature' and split_part(key, '/', 1) = any($3))`,
    [INSTALLATION, ids, own.id],
  );
  const storedOf = (id: string): [string, StoredRules][] => {
    const packed = id === own.id ? own.packed : rows.find(({ key }) => key === id)?.content;
    const all = rows.filter(({ key }) => key.startsWith(`${id}/`)).map(({ content }) => content);
    const bySigners = all.filter((signature) => signers.includes(signerOf(signature)));
    return packed === undefined ? [] : [[id, { packed, signatures: bySigners.length > 0 ? bySigners : all }]];
  };
  return new Map(ids.flatMap(storedOf));
}
