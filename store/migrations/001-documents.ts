/** A version of a document is a `knowledge` row. Public editions are documents of the empty tenant. */
export const documents = `
alter table bridle.knowledge add column subject_id text, add column request_key text;
create index on bridle.knowledge (tenant, subject_id) where subject_id is not null;
create unique index on bridle.knowledge (tenant, request_key) where request_key is not null;

-- The latest version of each document, for lists and search.
create table bridle.document_index (
  tenant text collate "C" not null,
  domain text collate "C" not null default 'document',
  key text collate "C" not null,
  version integer not null,
  position bigint generated always as identity,
  kind text not null,
  plane text not null,
  title text not null,
  about text,
  excerpt text not null,
  written_at timestamptz not null,
  title_terms tsvector not null,
  terms tsvector not null,
  primary key (tenant, key),
  foreign key (tenant, domain, key, version) references bridle.knowledge on delete cascade
);
create index on bridle.document_index (tenant, position) where kind <> 'session';
create index on bridle.document_index (tenant, kind, position);
create index on bridle.document_index (tenant, lower(about), position) where about is not null;
create index on bridle.document_index using gin (title_terms) with (gin_pending_list_limit = 256);
create index on bridle.document_index using gin (terms) with (gin_pending_list_limit = 256);

create function bridle.index_document() returns trigger language plpgsql as $function$
declare
  doc jsonb := new.content;
  heading tsvector := to_tsvector('english', concat_ws(' ', doc->>'title', doc->>'about'));
  body text := array_to_string(array(select jsonb_array_elements(doc->'claims')->>'text'), ' ');
begin
  insert into bridle.document_index (
    tenant, key, version, kind, plane, title, about, excerpt, written_at, title_terms, terms
  ) values (
    new.tenant, new.key, new.version, doc->>'kind', doc->>'plane', doc->>'title', doc->>'about',
    case when length(body) > 300 then left(body, 299) || chr(8230) else body end,
    new.created_at, heading, setweight(heading, 'A') || to_tsvector('english', body)
  ) on conflict (tenant, key) do update set
    position = default, version = excluded.version, kind = excluded.kind, plane = excluded.plane,
    title = excluded.title, about = excluded.about, excerpt = excluded.excerpt, written_at = excluded.written_at,
    title_terms = excluded.title_terms, terms = excluded.terms;
  return null;
end $function$;
create trigger index_document after insert on bridle.knowledge
for each row when (new.domain = 'document') execute function bridle.index_document();

-- The named versions that the reader may see. Null planes mean all. A version is hidden by any later one that is
-- hidden, so narrowing a document takes its history along, and widening it again does not bring that back.
create function bridle.read_documents(owner text, planes text[], refs jsonb, whole boolean)
returns setof jsonb language sql stable as $function$
  select jsonb_build_object('key', k.key, 'version', k.version, 'writtenAt', k.created_at)
    || case when whole then k.content::jsonb else '{}' end
  from jsonb_to_recordset(refs) as ref (key text, version integer), lateral (
    select * from bridle.knowledge
    where tenant = owner and domain = 'document' and key = ref.key and version <= coalesce(ref.version, 2147483647)
    order by version desc limit 1
  ) k
  where k.version = coalesce(ref.version, k.version) and (planes is null or not exists (
    select from bridle.knowledge later
    where later.tenant = owner and later.domain = 'document' and later.key = k.key and later.version >= k.version
      and later.content->>'plane' <> all (planes)
  ))
$function$;

-- Each call is planned for its own values: a rare word wants the text index, and a common one the newest rows.
create function bridle.newest_documents(owner text, planes text[], filter jsonb, in_title tsquery, anywhere tsquery, most integer)
returns setof bridle.document_index language plpgsql stable set plan_cache_mode = force_custom_plan as $function$
declare
  of_kind text := filter->>'kind';
  topic text := lower(filter->>'about');
  since timestamptz := filter->>'since';
  below bigint := filter->>'cursor';
begin
  return query select * from bridle.document_index
  where tenant = owner and (planes is null or plane = any (planes))
    and (kind = of_kind or (of_kind is null and kind <> 'session'))
    and (topic is null or (about is not null and lower(about) = topic))
    and (since is null or written_at >= since) and (below is null or position < below)
    and (in_title is null or title_terms @@ in_title) and (anywhere is null or terms @@ anywhere)
  order by position desc limit most;
end $function$;

-- A search ranks a bounded set: the newest documents with every word in the title, the newest with every word, and
-- only if those are too few, the newest with each word.
create function bridle.find_documents(owner text, planes text[], filter jsonb)
returns setof jsonb language plpgsql stable as $function$
declare
  most integer := least((filter->>'limit')::integer, 1001);
  every_word tsquery;
  words tsquery[];
  any_word tsquery;
  found_rows bridle.document_index[];
begin
  if filter->>'query' is null then
    found_rows := array(select d from bridle.newest_documents(owner, planes, filter, null, null, most) d);
  elsif length(to_tsvector('english', filter->>'query')) > 0 then
    every_word := plainto_tsquery('english', filter->>'query');
    words := (string_to_array(every_word::text, ' & '))[:12];
    any_word := replace(every_word::text, ' & ', ' | ');
    found_rows := array(
      select d from bridle.newest_documents(owner, planes, filter, null, every_word, greatest(most, 500)) d
    );
    if cardinality(found_rows) >= 500 then
      found_rows := found_rows || array(select d from bridle.newest_documents(owner, planes, filter, every_word, null, 500) d);
    elsif cardinality(found_rows) < most and cardinality(words) > 1 then
      found_rows := found_rows || array(
        select d from unnest(words) word, bridle.newest_documents(owner, planes, filter, null, word, 100) d
      );
    end if;
  end if;
  return query
  select jsonb_build_object(
    'key', key, 'version', version, 'kind', kind, 'plane', plane, 'title', title, 'about', about,
    'excerpt', excerpt, 'writtenAt', written_at, 'cursor', position::text
  )
  from (select distinct on (position) * from unnest(found_rows)) d
  order by terms @@ every_word desc, ts_rank(terms, any_word, 1) desc, position desc limit most;
end $function$;
`;
