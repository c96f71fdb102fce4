import { S3Client, type S3ClientConfig } from '@aws-sdk/client-s3';
import { Failure } from '../../failure';
import type { Place } from '../place';

export { s3Failure } from './failures';

const CONNECT_MILLISECONDS = 10_000;
const SILENCE_MILLISECONDS = 60_000;
/** Compatible stores take it, and AWS redirects from it to the bucket's own. */
const DEFAULT_REGION = 'us-east-1';

/** This module loads the SDK, so reach it by `await import`. Call `destroy` on the client when done. */
export function s3Client(place: Place): S3Client {
  // The SDK is bundled, so its notice about the Node that later versions need is nothing that a user can act on.
  process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED = 'true';
  const endpoint = endpointOf(place);
  const profile = place.lookUp('AWS_PROFILE');
  const credentials = keysOf(place);
  // Then the SDK need not search for a region, which would end with asking EC2.
  const isSelfContained = endpoint && credentials && !profile;
  const region = place.lookUp('AWS_REGION') ?? place.lookUp('AWS_DEFAULT_REGION');
  return new S3Client({
    endpoint,
    profile,
    credentials,
    region: region ?? (isSelfContained ? DEFAULT_REGION : regionOfProfile(profile)),
    followRegionRedirects: true,
    forcePathStyle: endpoint !== undefined,
    // Many compatible stores refuse the checksums that the SDK would add.
    requestChecksumCalculation: 'WHEN_REQUIRED',
    responseChecksumValidation: 'WHEN_REQUIRED',
    requestHandler: { connectionTimeout: CONNECT_MILLISECONDS, socketTimeout: SILENCE_MILLISECONDS },
  });
}

function endpointOf(place: Place): string | undefined {
  const name = ['AWS_ENDPOINT_URL_S3', 'AWS_ENDPOINT_URL'].find((name) => place.lookUp(name));
  const endpoint = name && place.lookUp(name);
  if (endpoint === undefined || (/^https?:\/\/[^@]+$/i.test(endpoint) && URL.canParse(endpoint))) return endpoint;
  throw new Failure(`${name} must be a URL such as https://store.example.com:9000, with no user or password in it.`);
}

/** Without them, the SDK goes on to profiles and roles. */
function keysOf(place: Place): S3ClientConfig['credentials'] {
  const [accessKeyId, secretAccessKey] = [place.lookUp('AWS_ACCESS_KEY_ID'), place.lookUp('AWS_SECRET_ACCESS_KEY')];
  if (!accessKeyId || !secretAccessKey) return undefined;
  return { accessKeyId, secretAccessKey, sessionToken: place.lookUp('AWS_SESSION_TOKEN') };
}

function regionOfProfile(profile: string | undefined): () => Promise<string> {
  const region = new S3Client({ profile }).config.region().catch(() => DEFAULT_REGION);
  return () => region;
}
