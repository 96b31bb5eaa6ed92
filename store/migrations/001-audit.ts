export const audit = `
create index on bridle.operational_memory (tenant, split_part(id, '_', 3), id) where kind = 'replay';
`;
