import {hideQuotedValues} from '../../../src/model/redaction/quoted-values.js'

// What stands «so» has to give way to `***`, and all else has to stay.
const QUOTING: Record<string, string> = {
  "Helm's pattern": "- at '/db/password': '«S3\\'c \"ret»' does not match pattern '^[a-z]+$'",
  "Helm's format":
    "- at '/url': '«S3cret»' is not valid uri: «no scheme in S3cret»; - at '/a': got string, want object",
  "Helm's bounds": "- at '/pin': maximum: got «123,456», want 9,999\n- at '/n': exclusiveMinimum: got «0», want 0",
  "Helm's --set parser": 'with key \'pw\': key "«c"ret»" has no value (cannot end with ,)',
  "a template's range": "at <.Values.hosts>: range can't iterate over «S3 cret»",
  "a template's cast": 'error calling atoi: strconv.Atoi: parsing "«S3cret»": invalid syntax',
  'a duration': 'time: unknown unit "«cret»" in duration "«3cret»"',
  "the start of a URL's password": 'invalid port "«:S3»" after host',
  'a YAML scalar': 'line 4: cannot unmarshal !!str `«S3`cret...»` into map[string]interface {}',
  'a YAML tag': 'yaml: cannot decode !!str `«S3\ncret»` as a !!int',
  'a YAML alias': "YAMLToJSON: yaml: unknown anchor '«S3cret»' referenced",
  'a YAML key': 'yaml: invalid map key: «map[interface {}]interface {}{"S3 cret":interface {}(nil)}»',
  'a key that JSON cannot have': 'unsupported map key of type: %!s(<nil>), key: «<nil>, value: "S3cret"»',
  'a JSON number': 'json: cannot unmarshal number «12345» into Go struct field Port.port of type int32',
  'a JSON string': 'json: invalid number literal, trying to unmarshal "«\\"S3cret\\"»" into Number',
  "a subchart's values": 'type mismatch on redis: «%!t(string=S3 cret)»',
  'a JSON character': "invalid character '«S»' looking for beginning of value",
  'the context of a JSON error': 'in #10 byte of ...|«S3"},"kind»|..., bigger context ...|«"pw":"S3cret"}»|...',
  'an invalid string': 'metadata.labels: Invalid value: "«S3\\": cret\\\\»": must be no more than 63 characters',
  'an invalid number': 'spec.ports[0].port: Invalid value: «99999»: must be between 1 and 65535',
  'an invalid struct':
    'spec.selector: Invalid value: «v1.Selector{A:map[string]string{"a":"S3}"}}»: field is immutable',
  'invalid JSON': 'spec.template: Invalid value: «{"env":[{"value":"S3\\"]: cret"}]}»: field is immutable',
  'several fields': '[a: Unsupported value: "«S3»": supported values: "TCP", "UDP", b: Duplicate value: «12»]',
  'a value that the rule repeats': 'a: Invalid value: "«S3cret»": host "«S3cret»" is taken',
  'a value of the wrong format': 'spec.at in body must be of type date-time: "«S3cret»"',
  'a message that was quoted again': 'desc = "a: Invalid value: \\"«S3\\\\\\" cret»\\": too long"',
  'a patch as a value': 'patch: Invalid value: "«map[data:map[pw:S3cret]]»": unrecognized type: string',
  'a typed patch': '.stringData.pin: expected string, got «&value.valueUnstructured{Value:12345}»',
  'typed patches': 'errors:; .a: expected map, got «&{S3} cret}»; .b: expected list, got «&{map[a:S3cret]}»',
  "kubectl's patch": 'error when applying patch:; «{"data":{"pw":"S3 cret"}}»; to:; Resource: "/v1, Resource=secrets"',
  'a whole object': 'cannot decode «{"apiVersion":"v1","data":{"pw":"S3cret"}}»: bad base64',
  'an object without a kind': "Object 'Kind' is missing in «'pw: S3cret'»",
  'lists out of order':
    "patch list:\n«[map[name:PW value:S3] cret]]»\n doesn't match $setElementOrder list:\n«[map[name:PW]]»",
  'a missing merge key': 'map: «map[value:S3cret]» does not contain declared merge key: name',
  'the difference of two specs': 'Forbidden: pod updates may not change fields; «core.PodSpec{; - Value: "S3cret",; }»',
  "Argo CD's command":
    '`helm template . --set db.pw=«S3 cret» --set-string a=«S3»` failed exit status 1: no Chart.yaml',
  'a dump that was cut off': 'bad «map[a:map[b:c] pw:S3cr»',
  'a YAML scalar that was cut off': 'cannot unmarshal !!str `«S3cr»'
}

test.each(Object.entries(QUOTING))('hides %s', (_title, marked) => {
  const hidden = marked.replace(/«[^»]*»/g, '***')
  expect(hideQuotedValues(marked.replace(/[«»]/g, ''))).toBe(hidden)
  expect(hideQuotedValues(hidden)).toBe(hidden)
})

test('hides a string that was cut off', () => {
  expect(hideQuotedValues('a: Invalid value: "S3 cr')).toBe('a: Invalid value: "***"')
})

test.each([
  "- db.password: Does not match pattern '^[a-z]+$'; - port: Invalid type. Expected: integer, given: string",
  "- at '/mode': value must be one of 'a', 'b'; - at '': missing property 'db'; - at '/a': 'anyOf' failed",
  "- at '/name': minLength: got 2, want 3",
  'spec.a: Invalid value: "": may not be empty, spec.b: Invalid value: "object": failed rule, c: Required value',
  'json: cannot unmarshal number into Go struct field EnvVar.value of type string',
  'yaml: line 3: cannot unmarshal !!seq into map[string]interface {}',
  'variable substitution failed: variable not set (strict mode): "DB_HOST"',
  "could not resolve Secret chart values reference 'apps/web' with key 'values.yaml': key not found",
  '.spec.containers[name="web"].env: duplicate entries for key [name="PORT"]',
  'secret "settings" not found; couldn\'t find key "pw" in Secret apps/db',
  "timeout waiting for: [Deployment/apps/web status: 'InProgress']",
  'at <.Values.ingress.host>: nil pointer evaluating interface {}.host'
])('leaves %s', text => expect(hideQuotedValues(text)).toBe(text))
