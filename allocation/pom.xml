<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.ascend-dra</groupId>
    <artifactId>ascend-dra</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>allocation</artifactId>
  <description>Decides which devices a request can get, and where a pod fits</description>

  <dependencies>
    <dependency>
      <groupId>io.ascend-dra</groupId>
      <artifactId>api</artifactId>
    </dependency>
    <dependency>
      <!-- The plugin evaluates no selectors, and does without it. -->
      <groupId>dev.cel</groupId>
      <artifactId>cel</artifactId>
      <optional>true</optional>
    </dependency>
    <dependency>
      <groupId>com.github.zafarkhaja</groupId>
      <artifactId>java-semver</artifactId>
    </dependency>
    <dependency>
      <groupId>io.ascend-dra</groupId>
      <artifactId>api</artifactId>
      <version>${project.version}</version>
      <type>test-jar</type>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <executions>
          <execution>
            <goals>
              <goal>test-jar</goal>
            </goals>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
