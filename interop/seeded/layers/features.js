// Faults in tools, schemas, resources, prompts, completion, pagination and caching.
import { PNG } from '../notebook.js';
import { cursorAt } from '../paging.js';
import { LAST_LEGACY, called, calling, counter, entry, extraSchema, extraTool, on, output, recode, result, succeed } from './define.js';

const tools = on('2026-07-28/server/tools');
const oldTools = on('2025-11-25/server/tools');
const schemas = on('2026-07-28/basic/index');
const resources = on('2026-07-28/server/resources');
const oldResources = on('2025-11-25/server/resources');
const prompts = on('2026-07-28/server/prompts');
const oldPrompts = on('2025-11-25/server/prompts');
const completion = on('2026-07-28/server/utilities/completion');
const paging = on('2026-07-28/server/utilities/pagination');
const oldPaging = on('2025-11-25/server/utilities/pagination');
const caching = on('2026-07-28/server/utilities/caching');

/** @param {string} name @param {string} [type] */
const mirrored = (name, type = 'string') => ({ type, 'x-mcp-header': name });
const [listed, paged] = [counter(), counter()];
const issued = new Set();
let hasCalled = false;

export default [
  tools.must('tools-undeclared', 'discover', 'Tools are served but not declared.', result('server/discover', (r) => delete r.capabilities.tools)),
  tools.should('tool-order-varies', 'repeat', 'Every other listing has its first page reversed.', result('tools/list', (r, x) => !x.params.cursor && listed() % 2 === 0 && r.tools.reverse())),
  tools.must('stdio-tools-grow-after-call', 'call-then-list', 'A tool appears once any tool has been called on the connection.', {
    before: (x) => (hasCalled ||= x.method === 'tools/call'),
    edit: (m, x) => hasCalled && extraTool({}).edit?.(m, x),
  }),
  tools.should('tool-name-has-space', 'last-tools', 'The last tool has a space in its name.', extraTool({ name: 'send mail' })),
  oldTools.should('tool-name-too-long', 'last-tools', 'The last tool has a name of 129 characters.', extraTool({ name: 'n'.repeat(129) })),
  tools.should('tool-name-repeats-across-pages', 'last-tools', 'The last page repeats a name from the first, for another tool.', extraTool({ name: 'echo' })),
  oldTools.must('input-schema-null', 'last-tools', 'The last tool has a null input schema.', extraTool({ inputSchema: null })),
  tools.must('input-schema-not-of-object', 'last-tools', 'The last tool takes an array.', extraTool({ inputSchema: { type: 'array' } })),
  oldTools.must('annotation-is-string', 'last-tools', 'A hint is the string "false".', extraTool({ annotations: { destructiveHint: 'false' } })),
  on('2024-11-05/server/tools').must('stdio-description-null', 'last-tools', 'In the oldest revision, a description is null.', extraTool({ description: null })),
  schemas.must('schema-type-misspelt', 'last-tools', 'A schema deep in $defs has the type "int".', extraSchema({ a: { $ref: '#/$defs/a' } }, { $defs: { a: { type: 'array', items: { type: 'int' } } } })),
  schemas.must('schema-required-is-boolean', 'last-tools', 'A property says required: true.', extraSchema({ a: { type: 'string', required: true } })),
  schemas.must('schema-old-tuple', 'last-tools', 'A schema in the default dialect gives items as an array.', extraSchema({ a: { type: 'array', items: [{ type: 'string' }] } })),
  on('2025-11-25/basic/index').must('output-schema-invalid', 'last-tools', 'An output schema has a boolean exclusiveMinimum.', extraTool({ outputSchema: { type: 'object', properties: { n: { type: 'number', minimum: 0, exclusiveMinimum: true } } } })),
  tools.must('header-name-empty', 'last-tools', 'An x-mcp-header is empty.', extraSchema({ a: mirrored('') })),
  tools.must('header-name-not-a-token', 'last-tools', 'An x-mcp-header on a nested property has a colon.', extraSchema({ o: { type: 'object', properties: { a: mirrored('a:b') } } })),
  tools.must('header-names-collide', 'last-tools', 'Two x-mcp-header names differ only in case.', extraSchema({ a: mirrored('Zone'), b: mirrored('zone') })),
  tools.must('header-on-number', 'last-tools', 'An x-mcp-header is on a number.', extraSchema({ a: mirrored('Ratio', 'number') })),
  tools.must('header-behind-ref', 'last-tools', 'An x-mcp-header is reached only through $ref.', extraSchema({ a: { $ref: '#/$defs/a' } }, { $defs: { a: mirrored('Zone') } })),
  tools.must('structured-content-missing', 'add', 'A tool with an output schema gives only text.', called('add', (r) => delete r.structuredContent)),
  tools.must('structured-content-wrong-deep', 'add', 'The last nested value of a structured result has the wrong type.', called('add', (r) => {
    r.structuredContent.terms[1].value = 'two';
    r.content[0].text = JSON.stringify(r.structuredContent);
  })),
  on('2025-06-18/server/tools').must('structured-content-is-string', 'add', 'In one revision, structured content is serialised twice.', called('add', (r) => (r.structuredContent = r.content[0].text))),
  oldTools.should('structured-content-without-text', 'add', 'A structured result has no text copy.', called('add', (r) => (r.content = []))),
  tools.must('content-missing', 'echo', 'One tool result has no content member.', called('echo', (r) => delete r.content)),
  tools.must('image-is-data-url', 'picture', 'Image data is a data URL, not Base64.', called('picture', (r) => (r.content[1].data = `data:image/png;base64,${r.content[1].data}`))),
  oldTools.must('image-without-mime-type', 'picture', 'An image has no MIME type.', called('picture', (r) => delete r.content[1].mimeType)),
  on('2024-11-05/server/tools').must('stdio-audio-before-its-time', 'picture', 'Audio is sent in the revision that has none.', called('picture', (r) => r.content.push({ type: 'audio', data: 'AAAA', mimeType: 'audio/wav' }))),
  on('2025-03-26/server/tools').must('link-before-its-time', 'picture', 'A resource link is sent in a revision that has none.', called('picture', (r) => r.content.push({ type: 'resource_link', uri: 'notes://logo', name: 'logo' }))),
  tools.must('priority-out-of-range', 'echo', 'A content block has the priority 5.', called('echo', (r) => (r.content[0].annotations = { priority: 5 }))),
  oldTools.must('is-error-is-string', 'bad-arguments', 'isError is the string "true".', result('tools/call', (r) => r.isError && (r.isError = 'true'))),
  tools.must('required-argument-unchecked', 'bad-arguments', 'A missing required argument is not refused.', calling('echo', (given) => (given.phrase ??= ''))),
  tools.must('argument-type-unchecked', 'bad-arguments', 'One tool takes anything for its numbers.', calling('add', (given) => ['a', 'b'].forEach((key) => key in given && (given[key] = Number(given[key]) || 0)))),
  tools.must('unknown-tool-succeeds', 'bad-tool', 'Calling an unknown tool succeeds.', succeed('tools/call', -32602, { content: [] })),
  schemas.must('schema-invalid-in-declared-draft', 'last-tools', 'A schema would be valid in the default dialect, but is not in the draft-07 that it declares.', extraSchema({ a: { type: 'array', additionalItems: 'no' } }, { $schema: 'http://json-schema.org/draft-07/schema#' })),
  schemas.must('schema-required-repeats', 'last-tools', 'A schema requires one name twice.', extraSchema({ a: { type: 'string' } }, { required: ['a', 'a'] })),
  schemas.must('output-ref-dangles', 'last-tools', 'An output schema refers to $defs that were left behind.', extraTool({ outputSchema: { type: 'object', properties: { a: { $ref: '#/$defs/Item' } } } })),
  tools.must('header-in-any-of', 'last-tools', 'An x-mcp-header is inside the anyOf of a nullable property.', extraSchema({ a: { anyOf: [mirrored('Zone'), { type: 'null' }] } })),
  tools.must('header-names-collide-across-levels', 'last-tools', 'A nested property has the x-mcp-header of a top one.', extraSchema({ a: mirrored('Zone'), o: { type: 'object', properties: { a: mirrored('Zone') } } })),
  oldTools.must('array-output-before-its-time', 'add', 'An array is the structured output in the legacy era.', output({ type: 'array' }, [1])),
  tools.must('structured-content-breaks-ref-sibling', 'add', 'A structured result breaks a keyword that stands beside a $ref.', output({ type: 'object', properties: { sum: { $ref: '#/$defs/n', maximum: 5 } }, $defs: { n: { type: 'number' } } }, { sum: 6 })),
  oldTools.must('structured-content-unevaluated', 'add', 'A structured result has a member that unevaluatedProperties forbids.', {
    when: (x) => x.revision === LAST_LEGACY,
    ...output({ type: 'object', allOf: [{ properties: { sum: { type: 'number' } } }], unevaluatedProperties: false }, { sum: 3, debug: true }),
  }),
  tools.should('structured-text-is-not-json', 'add', 'The text copy of a structured result is a Python repr.', called('add', (r) => (r.content[0].text = r.content[0].text.replaceAll('"', "'")))),
  tools.must('argument-bound-unchecked', 'large-sum', 'A listed maximum is not enforced.', entry('add', (t) => (t.inputSchema.properties.b.maximum = 100))),
  oldTools.must('extra-argument-unchecked', 'extra-argument', 'A tool that forbids other arguments takes them.', entry('echo', (t) => (t.inputSchema.additionalProperties = false))),
  oldTools.should('tool-name-any-case', 'upper-tool', 'Tool names are looked up without regard to case.', {
    before: (x) => x.method === 'tools/call' && typeof x.params.name === 'string' && (x.body.params.name = x.params.name.toLowerCase()),
  }),
  tools.must('link-without-name', 'picture', 'A resource link has no name.', called('picture', (r) => r.content.push({ type: 'resource_link', uri: 'notes://logo' }))),
  tools.must('retry-result-without-content', 'retries', 'The result of a retry has its text outside any content list.', called('greet', (r) => (r.content = r.content[0]))),

  resources.must('not-found-old-code', 'bad-resource', 'A missing resource gets -32002 in the modern era.', recode('resources/read', -32602, -32002)),
  resources.must('not-found-is-empty', 'bad-resource', 'A missing resource gets empty contents.', succeed('resources/read', -32602, { contents: [] })),
  oldResources.should('not-found-is-internal', 'bad-resource', 'A missing resource gets -32603.', { edit: (m, x) => m.error && x.method === 'resources/read' && (m.error.code = -32603) }),
  resources.must('blob-not-base64', 'blob', 'The last resource has a blob that is not Base64.', result('resources/read', (r) => r.contents?.[0].blob && (r.contents[0].blob = "b'\\x89PNG'"))),
  oldResources.must('contents-without-uri', 'read', 'The contents of one resource have no URI.', result('resources/read', (r, x) => x.params.uri === 'notes://todo' && delete r.contents[0].uri)),
  resources.must('template-contents-empty-handed', 'note', 'Contents read through the template have neither text nor blob.', result('resources/read', (r, x) => x.params.uri.startsWith('notes://note/') && delete r.contents[0].text)),
  resources.must('resource-uri-invalid', 'resources', 'A listed URI contains a space.', {
    ...entry('ideas', (r) => (r.uri = 'notes://my ideas')),
    before(x) {
      if (x.params.uri === 'notes://my ideas') x.headers.set('mcp-name', (x.body.params.uri = 'notes://ideas'));
    },
  }),
  oldResources.must('resource-size-is-string', 'last-resources', 'The last resource gives its size as a string.', entry('logo', (r) => (r.size = '70'))),
  resources.must('audience-unknown', 'resources', 'A resource has the audience "system".', entry('todo', (r) => (r.annotations = { audience: ['system'] }))),
  resources.must('template-unclosed', 'templates', 'A URI template has an unclosed brace.', entry('note', (t) => (t.uriTemplate = 'notes://note/{id'))),
  resources.must('resources-declared-not-listed', 'resources', 'Resources are declared, but listing them is an unknown method.', { before: (x) => x.method === 'resources/list' && x.refuse(404, -32601) }),
  resources.must('not-found-in-template-is-internal', 'bad-note', 'A missing resource that fits the template gets -32603.', { when: (x) => String(x.params.uri).startsWith('notes://note/'), ...recode('resources/read', -32602, -32603) }),
  oldResources.must('blob-url-safe', 'blob', 'A blob is in the URL-safe alphabet, unpadded.', result('resources/read', (r) => r.contents[0].blob && (r.contents[0].blob = Buffer.from(PNG, 'base64').toString('base64url')))),
  resources.must('template-variable-has-hyphen', 'templates', 'A second template has a variable that RFC 6570 does not allow.', result('resources/templates/list', (r) => r.resourceTemplates.push({ name: 'user', uriTemplate: 'notes://user/{user-id}' }))),
  resources.should('last-modified-is-http-date', 'last-resources', 'The last resource is dated in the format of HTTP, not ISO 8601.', entry('logo', (r) => (r.annotations = { lastModified: 'Sun, 12 Jan 2025 15:00:58 GMT' }))),

  oldPrompts.must('prompts-undeclared', 'initialize', 'Prompts are served but not declared.', result('initialize', (r) => delete r.capabilities.prompts)),
  prompts.must('prompt-role-system', 'prompt', 'One prompt has a system message.', result('prompts/get', (r, x) => x.params.name === 'review' && (r.messages[0].role = 'system'))),
  oldPrompts.must('prompt-content-is-array', 'prompt', 'A message has a list of content blocks.', result('prompts/get', (r) => (r.messages[0].content = [r.messages[0].content]))),
  prompts.must('prompt-image-mime-invalid', 'image-prompt', 'The last prompt has an image of type "png".', result('prompts/get', (r, x) => x.params.name === 'describe' && (r.messages[0].content.mimeType = 'png'))),
  prompts.should('unknown-prompt-is-internal', 'bad-prompt', 'An unknown prompt gets -32603.', { when: (x) => x.params.name !== 'review', ...recode('prompts/get', -32602, -32603) }),
  oldPrompts.should('prompt-argument-unchecked', 'bad-prompt', 'A prompt is given without its required argument.', { before: (x) => x.method === 'prompts/get' && x.params.name === 'review' && (x.body.params.arguments = { language: '', ...x.params.arguments }) }),
  prompts.must('prompt-resource-without-mime-type', 'image-prompt', 'A resource embedded in a prompt has no MIME type.', result('prompts/get', (r, x) => x.params.name === 'describe' && r.messages.push({ role: 'user', content: { type: 'resource', resource: { uri: 'notes://todo', text: 'The todo page.' } } }))),
  prompts.must('stdio-prompts-vary-by-process', 'prompts', 'Each process lists a prompt of its own.', {
    ...entry('plan', (p) => (p.name = `plan-${process.pid}`)),
    before: (x) => x.params.name === `plan-${process.pid}` && (x.body.params.name = 'plan'),
  }),

  completion.must('completion-over-100', 'complete', 'A completion has 101 values.', result('completion/complete', (r) => (r.completion = { values: Array.from({ length: 101 }, (_, n) => `v${n}`) }))),
  completion.must('completion-numbers-for-template', 'complete', 'Completions for the template are numbers.', result('completion/complete', (r, x) => x.params.ref.type === 'ref/resource' && (r.completion.values = r.completion.values.map(Number)))),
  completion.must('completions-undeclared', 'discover', 'Completion is served but not declared.', result('server/discover', (r) => delete r.capabilities.completions)),
  completion.should('completion-of-unknown-prompt', 'complete', 'Completing for an unknown prompt succeeds.', succeed('completion/complete', -32602, { completion: { values: [] } })),
  completion.must('completion-null-when-empty', 'no-completion', 'Where nothing matches, the values are null.', result('completion/complete', (r) => r.completion.values.length === 0 && (r.completion.values = null))),

  paging.should('bad-cursor-accepted-on-prompts', 'bad-cursor', 'An invalid cursor gives an empty page of prompts.', succeed('prompts/list', -32602, { prompts: [] })),
  oldPaging.should('bad-cursor-is-internal', 'bad-cursor', 'An invalid cursor for tools gets -32603.', recode('tools/list', -32602, -32603)),
  oldPaging.must('last-cursor-null', 'last-resources', 'The last page of resources has a null cursor.', result('resources/list', (r) => (r.nextCursor ??= null))),
  paging.should('cursor-loops', 'last-tools', 'The last page of tools leads back to the second.', result('tools/list', (r) => (r.nextCursor ??= cursorAt('tools', 3)))),
  paging.should('cursor-works-once', 'cursor-twice', 'A cursor for resources is refused when used a second time.', singleUseCursors()),
  paging.should('bad-cursor-ignored-on-templates', 'bad-template-cursor', 'The one-page list of templates ignores any cursor.', { before: (x) => x.method === 'resources/templates/list' && delete x.body.params.cursor }),
  schemas.should('stdio-cursor-bound-to-process', 'last-tools', 'A cursor works only in the process that gave it out.', {
    ...result('*', (r) => issued.add(r.nextCursor)),
    before: (x) => x.params.cursor !== undefined && !issued.has(x.params.cursor) && x.refuse(200, -32602),
  }),

  caching.must('ttl-missing-on-templates', 'templates', 'The template list has no ttlMs.', result('resources/templates/list', (r) => delete r.ttlMs)),
  caching.must('ttl-negative-on-blob', 'blob', 'The binary resource has a ttlMs of -1.', result('resources/read', (r) => r.contents?.[0].blob && (r.ttlMs = -1))),
  caching.must('ttl-fractional', 'prompts', 'The prompt list has a ttlMs that is not an integer.', result('prompts/list', (r) => (r.ttlMs = 1500.5))),
  caching.must('hints-missing-on-later-pages', 'last-resources', 'Later pages of resources have no caching hints.', result('resources/list', (r, x) => x.params.cursor && delete r.ttlMs && delete r.cacheScope)),
  caching.must('scope-unknown', 'discover', 'Discovery has the cache scope "shared".', result('server/discover', (r) => (r.cacheScope = 'shared'))),
  caching.must('scope-changes-on-last-page', 'last-tools', 'The last page of tools has another cache scope than the rest.', result('tools/list', (r) => (r.cacheScope = r.nextCursor ? 'private' : 'public'))),
  caching.must('hints-missing-on-template-read', 'note', 'A read through the template has no cache scope.', result('resources/read', (r, x) => x.params.uri.startsWith('notes://note/') && delete r.cacheScope)),
  caching.must('scope-changes-on-middle-page', 'middle-tools', 'Only the middle page of tools is public.', result('tools/list', (r, x) => x.params.cursor && r.nextCursor && (r.cacheScope = 'public'))),
];

/** @returns {import('../exchange.js').Hooks} */
function singleUseCursors() {
  /** @type {Map<string, string>} */
  const unused = new Map();
  return {
    when: (x) => x.method === 'resources/list',
    before(x) {
      if (!unused.has(x.params.cursor)) return;
      x.body.params.cursor = unused.get(x.params.cursor);
      unused.delete(x.params.cursor);
    },
    edit({ result: page }) {
      if (!page?.nextCursor) return;
      const ticket = `ticket-${paged()}`;
      unused.set(ticket, page.nextCursor);
      page.nextCursor = ticket;
    },
  };
}
