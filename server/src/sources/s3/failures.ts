import { Failure, messageOf } from '../../failure';
import { parseS3Url } from './url';

interface SdkError extends NodeJS.ErrnoException {
  $metadata?: { httpStatusCode?: number };
}

const SETTINGS = 'in the environment, or in a `.env` file beside the spec';
const PERMISSIONS = { list: 's3:ListBucket', read: 's3:GetObject', write: 's3:PutObject', delete: 's3:DeleteObject' };

/** Words an error of the SDK. The store's own text is left out where it is about keys, since it may quote them. */
export function s3Failure(error: unknown, action: keyof typeof PERMISSIONS, url: string): Failure {
  if (error instanceof Failure) return error;
  return new Failure(`Cannot ${action} ${url}: ${causeOf(error as SdkError, PERMISSIONS[action], url)}`);
}

export function statusOf(error: unknown): number {
  return (error as SdkError).$metadata?.httpStatusCode ?? 0;
}

export function isDenied(error: unknown): boolean {
  return [401, 403].includes(statusOf(error));
}

function causeOf(error: SdkError, permission: string, url: string): string {
  const { name, code = '' } = error;
  const status = statusOf(error);
  switch (name) {
    case 'CredentialsProviderError':
    case 'TokenProviderError':
      return `there are no AWS keys. Set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_PROFILE, ${SETTINGS}. A profile with single sign-on may need \`aws sso login\`.`;
    case 'InvalidAccessKeyId':
      return `the store does not know the access key. Check AWS_ACCESS_KEY_ID and the endpoint ${SETTINGS}.`;
    case 'SignatureDoesNotMatch':
      return `the secret key is wrong. Check AWS_SECRET_ACCESS_KEY ${SETTINGS}.`;
    case 'ExpiredToken':
    case 'InvalidToken':
      return `the session token has expired or is wrong. Renew AWS_SESSION_TOKEN and its keys ${SETTINGS}.`;
    case 'AuthorizationHeaderMalformed':
    case 'PermanentRedirect':
      return `the store expects another region, or another form of access key. Check AWS_REGION and AWS_ACCESS_KEY_ID ${SETTINGS}.`;
    case 'RequestTimeTooSkewed':
      return "this machine's clock is too far from the store's. Set it right.";
    case 'NoSuchBucket':
      return `there is no bucket \`${parseS3Url(url).bucket}\`. Check its name, and the endpoint.`;
    case 'InvalidObjectState':
      return 'the object is archived. Restore it, or leave it out with `except`.';
  }
  if (isDenied(error)) return `access is denied. The keys need the permission ${permission} there.`;
  if (/^(ECONNREFUSED|ENOTFOUND|EAI_AGAIN|E(HOST|NET)UNREACH)$/.test(code))
    return `the endpoint cannot be reached (${error.message || code}). Check the network, and AWS_ENDPOINT_URL.`;
  if (/^(ECONNRESET|EPIPE|ERR_STREAM_PREMATURE_CLOSE)$/.test(code)) return 'the connection dropped. Try again.';
  if (name === 'TimeoutError') return 'the endpoint did not answer in time. Check the network, and try again.';
  if (/CERT|SIGNATURE/.test(code))
    return `the endpoint's certificate is not trusted (${error.message}). Name its authority's in NODE_EXTRA_CA_CERTS.`;
  if (code === 'ENOSPC')
    return 'the folder for temporary files is full. Make room, or name another in TMPDIR (TEMP on Windows).';
  if (status === 200) return "the answer is not S3's. Check the endpoint.";
  if (status) return `the store answered ${name} (HTTP ${status}). Check the endpoint, and try again.`;
  return messageOf(error);
}
