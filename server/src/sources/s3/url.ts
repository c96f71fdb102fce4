import { Failure } from '../../failure';

export interface S3Address {
  bucket: string;
  key: string;
}

/** As in the AWS CLI, the key is taken as written: `%`, `+`, `#` and `..` mean nothing special. */
export function parseS3Url(url: string): S3Address {
  const [, bucket, key = ''] = /^s3:\/\/([\w.-]+)(?:\/(.*))?$/is.exec(url) ?? [];
  if (bucket) return { bucket, key };
  // The URL is not shown, since people try to put keys in it.
  throw new Failure(
    'An S3 path starts with the plain name of a bucket, as in s3://bucket/claims/*.csv. An endpoint and keys go in the environment, or in a `.env` file beside the spec.',
  );
}

export function s3Url({ bucket, key }: S3Address): string {
  return `s3://${bucket}/${key}`;
}
