const artifactIdPattern = /^[0-9a-hjkmnp-tv-z]{12}$/;
export const tagIdPattern = /^t_[0-9a-hjkmnp-tv-z]{10}$/;

export const isArtifactId = (text: string): boolean => artifactIdPattern.test(text);

export const isUlid = (text: string): boolean => /^[0-7][0-9A-HJKMNP-TV-Z]{25}$/.test(text);
