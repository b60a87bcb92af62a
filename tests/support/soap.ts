import { namespaces } from '../../core/formats/soap.ts';
import { password } from './users.ts';

const declarations = Object.entries(namespaces).map(([prefix, uri]) => `xmlns:${prefix}="${uri}"`);

export function envelope(body: string, { user = 'user1', secret = password, header = '' } = {}): string {
  const token = `<wsse:Username>${user}</wsse:Username><wsse:Password>${secret}</wsse:Password>`;
  return `<soap:Envelope ${declarations.join(' ')}>
    <soap:Header>
      <wsse:Security soap:mustUnderstand="1"><wsse:UsernameToken>${token}</wsse:UsernameToken></wsse:Security>${header}
    </soap:Header>
    <soap:Body>${body}</soap:Body>
  </soap:Envelope>`;
}

/** `after` follows the Application element. */
export function createActivity(application: string, after: string = ''): string {
  return `<bes:CreateActivity><bes:ActivityDocument><jsdl:JobDefinition><jsdl:JobDescription>
    <jsdl:Application><app:HPCProfileApplication>${application}</app:HPCProfileApplication></jsdl:Application>${after}
  </jsdl:JobDescription></jsdl:JobDefinition></bes:ActivityDocument></bes:CreateActivity>`;
}

export function aboutJobs(operation: string, ...ids: (number | string)[]): string {
  const identifiers = ids.map(
    (id) => `<bes:ActivityIdentifier><wsa:Address>urn:any</wsa:Address>
      <wsa:ReferenceParameters><drover:JobId>${id}</drover:JobId></wsa:ReferenceParameters></bes:ActivityIdentifier>`,
  );
  return `<bes:${operation}>${identifiers.join('')}</bes:${operation}>`;
}
